#!/usr/bin/env bash
# Reads orders as JSON and prints each customer's total.
set -euo pipefail

jq -r '.[] | [.customer, .amount] | @csv' |
  sqlite3 :memory: 'create table orders (customer, amount integer)' '.import --csv /dev/stdin orders' \
    'select customer, sum(amount) from orders group by customer order by customer'
