def total: map(.price) | add;
