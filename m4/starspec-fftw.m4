# STARSPEC_CHECK_FFTW
# Both precisions, with the threads libraries, which have no .pc files.
AC_DEFUN([STARSPEC_CHECK_FFTW],
[PKG_CHECK_MODULES([FFTW], [fftw3 >= 3.3.9 fftw3f >= 3.3.9])
AC_CHECK_LIB([fftw3_threads], [fftw_make_planner_thread_safe], [:],
	[AC_MSG_ERROR([libfftw3_threads is missing: build FFTW with --enable-threads])], [$FFTW_LIBS -lm -pthread])
AC_CHECK_LIB([fftw3f_threads], [fftwf_make_planner_thread_safe], [:],
	[AC_MSG_ERROR([libfftw3f_threads is missing: build FFTW with --enable-threads])], [$FFTW_LIBS -lm -pthread])
FFTW_LIBS="-lfftw3_threads -lfftw3f_threads $FFTW_LIBS"])
