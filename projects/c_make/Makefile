LDLIBS = -lz

checksum-test: checksum.o test.o
	$(CC) -o $@ $^ $(LDLIBS)

.PHONY: test
test: checksum-test
	./checksum-test
