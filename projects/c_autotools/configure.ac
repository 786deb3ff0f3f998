AC_PREREQ([2.69])
AC_INIT([checksum], [1.0])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
AC_SEARCH_LIBS([crc32], [z], [have_zlib=yes], [have_zlib=no])
AS_IF([test "$have_zlib" = no], [AC_MSG_ERROR([zlib is required])])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
