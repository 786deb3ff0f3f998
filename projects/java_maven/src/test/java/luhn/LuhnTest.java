package luhn;

import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import org.junit.Test;

public class LuhnTest {
    @Test
    public void catchesOneWrongDigit() {
        assertTrue(new Luhn("79927398713").isValid());
        assertFalse(new Luhn("79927398714").isValid());
    }
}
