SOURCES = src/money/Split.java test/money/SplitTest.java

.PHONY: test
test: $(SOURCES)
	javac -d classes $(SOURCES)
	java -ea -cp classes money.SplitTest
