/* A temporary folder that keeps the trials' performance models apart from each other's and from the user's. */
#ifndef TUNE_WORKSPACE_H
#define TUNE_WORKSPACE_H

/* The new folder's path, or NULL with errno set. */
char *workspace_create(void);
/* Removes the folder and frees the path. */
void workspace_remove(char *workspace);
/* A candidate's folder for STARPU_PERF_MODEL_DIR, as a new string, or NULL with errno set. */
char *workspace_models(const char *workspace, int candidate, const char *bus_folder);
/* A new NAME=value that hides the user's own models, which StarPU 1.4 would prefer, and overwrite. */
char *workspace_home(const char *workspace);

#endif
