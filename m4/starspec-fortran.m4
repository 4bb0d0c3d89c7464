# STARSPEC_CHECK_FORTRAN
AC_DEFUN([STARSPEC_CHECK_FORTRAN],
[STARSPEC_FEATURE([fortran], [build the Fortran module])
AS_IF([test "$have_fortran" = yes && test -z "$FC"], [STARSPEC_MISSING([fortran], [there is no Fortran compiler])])
AS_IF([test "$have_fortran" = yes && test ! -f "$STARPU_INCLUDEDIR/fstarpu_mod.f90"],
	[STARSPEC_MISSING([fortran], [StarPU has no fstarpu_mod.f90])])
AS_IF([test "$ac_cv_fc_compiler_gnu" = yes], [FORTRAN_WARNINGS="-Wall -Wextra $WERROR"])
AC_SUBST([FORTRAN_WARNINGS])
AM_CONDITIONAL([HAVE_FORTRAN], [test "$have_fortran" = yes])])
