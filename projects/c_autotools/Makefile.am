check_PROGRAMS = checksum-test
checksum_test_SOURCES = checksum.c test.c
TESTS = checksum-test
