package luhn;

/** A number that ends in a Luhn check digit. */
public record Luhn(String digits) {
    public boolean isValid() {
        int sum = 0;
        for (int place = 0; place < digits.length(); place++) {
            int digit = digits.charAt(digits.length() - 1 - place) - '0';
            sum += place % 2 == 0 ? digit : digit * 2 % 10 + digit / 5;
        }
        return sum % 10 == 0;
    }
}
