#!/usr/bin/env bash
set -euo pipefail

totals=$(bash bin/totals.sh <test/orders.json)
[[ $totals == $'ada|7\nbo|2' ]]
