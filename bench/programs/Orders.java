import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Formats, parses, sorts and groups orders, long enough for both compilers to take part. */
public class Orders {
  private static final Pattern LINE = Pattern.compile("(\\S+) bought (\\d+)");

  record Order(String customer, int quantity) {
    static Order parse(String line) {
      Matcher match = LINE.matcher(line);
      if (!match.matches()) throw new IllegalArgumentException(line);
      return new Order(match.group(1), Integer.parseInt(match.group(2)));
    }
  }

  public static void main(String[] arguments) {
    Random chance = new Random(1);
    for (int round = Integer.parseInt(arguments[0]); round > 0; --round) {
      List<String> lines = new ArrayList<>();
      for (int i = 0; i < 10_000; ++i) {
        lines.add(String.format("customer-%d bought %d", chance.nextInt(500), chance.nextInt(99)));
      }
      Map<String, Integer> quantities =
          lines.stream()
              .map(Order::parse)
              .sorted(Comparator.comparing(Order::quantity).thenComparing(Order::customer))
              .collect(
                  Collectors.groupingBy(
                      Order::customer, TreeMap::new, Collectors.summingInt(Order::quantity)));
      System.out.println(quantities.hashCode());
    }
  }
}
