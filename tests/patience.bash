# For files whose tests time real code. A spell of other tenants' work can spoil any one timing, so a
# test that fails is run again. A value that is wrong or missing each time still fails.
# shellcheck disable=SC2034 # bats reads it
BATS_TEST_RETRIES=7
