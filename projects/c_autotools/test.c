unsigned long checksum(const char *text);

int main(void) { return checksum("123456789") == 0xcbf43926 ? 0 : 1; }
