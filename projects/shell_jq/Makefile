.PHONY: test
test:
	bash test/totals.sh
