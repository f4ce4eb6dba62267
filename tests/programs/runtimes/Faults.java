/** The JVM finds null pointers and stack overflows by faults, in compiled code too. */
public class Faults {
  static int length(String text) {
    return text.length();
  }

  static int descend(int depth) {
    return descend(depth + 1) + 1;
  }

  public static void main(String[] arguments) throws InterruptedException {
    long sum = 0;
    for (int i = 1; i <= 300_000; ++i) {
      try {
        sum += length(i % 100_000 == 0 ? null : Integer.toString(i));
      } catch (NullPointerException error) {
        System.out.println("null at " + i);
      }
    }
    Thread thread =
        new Thread() {
          @Override
          public void run() {
            try {
              descend(0);
            } catch (StackOverflowError error) {
              System.out.println("overflow");
            }
          }
        };
    thread.start();
    thread.join();
    System.gc();
    System.out.println(sum);
  }
}
