AC_PREREQ([2.69])
AC_INIT([starspec], [0.1.0])
AC_CONFIG_SRCDIR([starspec.pc.in])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.15 foreign subdir-objects no-define tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

dnl Libtool's current:revision:age, for every library of the package.
AC_SUBST([LIBRARY_VERSION], [1:0:1])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_PROG_CXX
AC_PROG_FC([gfortran flang ifx])
AM_PROG_AR
LT_INIT([disable-static])
m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([pkg-config's Autoconf macros are missing: install pkg-config])])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])], [], [enable_werror=no])
AS_IF([test "$enable_werror" = yes], [WERROR=-Werror])
AC_SUBST([WERROR])

STARSPEC_CHECK_STARPU
PKG_CHECK_MODULES([HWLOC], [hwloc >= 2.0])
STARSPEC_CHECK_FFTW
PKG_CHECK_MODULES([SLEEF], [sleef >= 3.5])
STARSPEC_SYSTEM_INCLUDES([SLEEF_CFLAGS])
AC_CHECK_DECL([__x86_64__], [x86_64=yes], [x86_64=no])
AM_CONDITIONAL([X86_64], [test "$x86_64" = yes])
AC_SEARCH_LIBS([dlopen], [dl])
STARSPEC_CHECK_CUDA
STARSPEC_CHECK_MPI
STARSPEC_CHECK_HDF5
STARSPEC_CHECK_FORTRAN
STARSPEC_CHECK_STARPUFFT

PKG_CHECK_MODULES([CMOCKA], [cmocka >= 1.1.3 fftw3l], [have_cmocka=yes], [have_cmocka="no (they need cmocka and fftw3l)"])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

AC_ARG_WITH([vkfft], [AS_HELP_STRING([--with-vkfft=DIR], [benchmark beside VkFFT, whose vkFFT.h is in DIR])], [], [with_vkfft=no])
AS_IF([test "$with_vkfft" != no],
	[AS_IF([test "$have_cuda" = yes && test -f "$with_vkfft/vkFFT.h"], [],
		[AC_MSG_ERROR([--with-vkfft needs CUDA, and the folder that holds vkFFT.h])])
	AC_SUBST([VKFFT_CFLAGS], ["-isystem $with_vkfft"])
	AC_SUBST([VKFFT_LIBS], ["${cuda_libdir:+-L$cuda_libdir/stubs }-lcuda"])])
AM_CONDITIONAL([HAVE_VKFFT], [test "$with_vkfft" != no])

dnl Programs built with the flags of starspec.pc must find libraries under private prefixes when they run. nvcc takes
dnl no -Wl, and pkg-config would drop a second -Xlinker, so one flag lists all the folders.
pc_folders=
AS_CASE([$prefix], [/usr], [], [pc_folders=':${libdir}'])
for flag in $STARPU_RPATH ${CUDA_LIBS:+$CUDA_RPATH}; do
	pc_folders=$pc_folders:${flag#-Wl,-rpath,}
done
AC_SUBST([PC_RPATH], [${pc_folders:+"-Xlinker -rpath=${pc_folders#:}"}])

dnl nvcc refuses the -rdynamic that some StarPUs ask for. A private requirement passes on only the compiler's flags.
PC_STARPU=starpu-$STARPU_SERIES
pc_starpu_libs=`$PKG_CONFIG --libs $PC_STARPU`
AS_CASE([$have_cuda:$pc_starpu_libs], [yes:*-rdynamic*],
	[AC_SUBST([PC_PRIVATE_STARPU], [$PC_STARPU])
	AC_SUBST([PC_STARPU_LIBS], [`AS_ECHO(["$pc_starpu_libs"]) | sed 's/-rdynamic//g'`])
	PC_STARPU=])
AC_SUBST([PC_STARPU])

dnl CMake's package finds the same StarPU and MPI again through pkg-config.
for module in starpu-$STARPU_SERIES $MPI_MODULE; do
	DEPENDENCY_PC_PATH=$DEPENDENCY_PC_PATH:`$PKG_CONFIG --variable=pcfiledir $module`
done
AC_SUBST([DEPENDENCY_PC_PATH])

AC_CONFIG_FILES([Makefile starspec.pc])
AC_OUTPUT

cat <<EOF

starspec $PACKAGE_VERSION

  Prefix             $prefix
  Compiler           $CC $CFLAGS $WERROR
  StarPU             $starpu_version in $starpu_prefix
  CUDA               $cuda_summary
  MPI                $have_mpi
  HDF5               $have_hdf5
  Fortran            $have_fortran
  starpufft.h        $have_starpufft
  Tests              $have_cmocka

EOF
