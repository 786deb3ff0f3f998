include "totals";
([{price: 1}, {price: 2}] | total) == 3
