package money;

import java.util.Arrays;

public class SplitTest {
    public static void main(String[] arguments) {
        assert Arrays.equals(new Split(100, 3).shares(), new int[] {34, 33, 33});
    }
}
