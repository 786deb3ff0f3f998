module example.com/adler

go 1.22
