# STARSPEC_FEATURE(NAME, HELP)
# Declares --enable-NAME, which is "auto" unless given.
AC_DEFUN([STARSPEC_FEATURE],
[AC_ARG_ENABLE([$1], [AS_HELP_STRING([--enable-$1], [$2 (default: if possible)])], [], [enable_$1=auto])
have_$1=yes
AS_IF([test "$enable_$1" = no], [have_$1="no (disabled)"])])

# STARSPEC_MISSING(NAME, REASON)
# Turns the feature off, or stops if the user asked for it.
AC_DEFUN([STARSPEC_MISSING],
[AS_IF([test "$enable_$1" = yes], [AC_MSG_ERROR([--enable-$1 was given, but $2])])
have_$1="no ($2)"])

# STARSPEC_SYSTEM_INCLUDES(VARIABLE)
# Turns -I into -isystem, so that our warnings leave other projects' headers alone.
AC_DEFUN([STARSPEC_SYSTEM_INCLUDES],
[$1=`echo " $$1 " | sed -e 's| -I/usr/include | |g' -e 's| -I| -isystem |g'`])

# STARSPEC_RPATH(VARIABLE, DIRECTORY)
# Sets VARIABLE to the flag that finds DIRECTORY at run time; to nothing for the system's own directories.
AC_DEFUN([STARSPEC_RPATH],
[AS_CASE([$2], [""|/lib*|/usr/lib*], [$1=], [$1="-Wl,-rpath,$2"])
AC_SUBST([$1])])

# STARSPEC_TRY_LINK(WHAT, CPPFLAGS, LIBS, PROLOGUE, BODY)
# Sets $linked to yes or no.
AC_DEFUN([STARSPEC_TRY_LINK],
[AC_MSG_CHECKING([for $1])
saved_CPPFLAGS=$CPPFLAGS saved_LIBS=$LIBS
CPPFLAGS="$CPPFLAGS $2" LIBS="$3 $LIBS"
AC_LINK_IFELSE([AC_LANG_PROGRAM([$4], [$5])], [linked=yes], [linked=no])
CPPFLAGS=$saved_CPPFLAGS LIBS=$saved_LIBS
AC_MSG_RESULT([$linked])])
