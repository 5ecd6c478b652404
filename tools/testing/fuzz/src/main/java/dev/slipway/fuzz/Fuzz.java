package dev.slipway.fuzz;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Feeds a parser damaged copies of good texts. Each must end soon, in a value or in the parser's
 * own refusal. {@code -Dfuzz.seed=N} gives other texts, and {@code -Dfuzz.times=N} more of them.
 */
public final class Fuzz {
  private static final long SEED = Long.getLong("fuzz.seed", 1);
  private static final int TIMES = Integer.getInteger("fuzz.times", 1);
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  /** Of processor time, which a busy machine does not stretch. */
  private static final Duration LONGEST_RUN = Duration.ofSeconds(2);

  /** Enough for a regular expression to overflow the stack, and for quadratic work to show. */
  private static final int LONG_TEXT = 100_000;

  private static final int ONE_LONG_TEXT_IN = 100;
  private static final int SHOWN = 300;
  private static final List<String> PIECES =
      List.of(
          " ",
          "\n",
          "\r\n",
          "\t",
          "\0",
          "a",
          "a.",
          "0",
          "1,",
          "-",
          ".",
          ",",
          ":",
          "/",
          "*",
          "=",
          "\"",
          "'",
          "\\",
          "[",
          "]",
          "{",
          "}",
          "(",
          ")",
          "$",
          "%",
          "#",
          "@",
          "é",
          "\u0663",
          "\uFEFF",
          "\u2028",
          "😀",
          "2147483648",
          "99999999999999999999");

  private final List<String> samples;
  private final List<String> pieces;
  private final Predicate<Throwable> refusal;

  private Fuzz(List<String> samples, List<String> pieces, Predicate<Throwable> refusal) {
    this.samples = samples;
    this.pieces = pieces;
    this.refusal = refusal;
  }

  /** Starts from texts that the parser must accept. */
  public static Fuzz of(String... samples) {
    return new Fuzz(List.of(samples), PIECES, thrown -> false);
  }

  /** Also inserts these words of the parser's own language. */
  public Fuzz with(String... words) {
    return new Fuzz(samples, Stream.concat(pieces.stream(), Stream.of(words)).toList(), refusal);
  }

  /** Lets the parser throw exactly this class, with a message in which the pattern is found. */
  public Fuzz refusing(Class<? extends RuntimeException> type, String message) {
    Predicate<String> clear = Pattern.compile(message).asPredicate();
    return new Fuzz(
        samples,
        pieces,
        thrown -> thrown.getClass() == type && clear.test(String.valueOf(thrown.getMessage())));
  }

  /** Fails with one text for each kind of failure. */
  public void check(int rounds, Consumer<String> property) {
    samples.forEach(property);
    Random random = new Random(SEED);
    Map<String, AssertionError> failures = new LinkedHashMap<>();
    for (int round = 1; round <= rounds * TIMES; round++) {
      String text = round % ONE_LONG_TEXT_IN == 0 ? stretched(random) : damaged(random);
      failureOf(property, text)
          .ifPresent(
              cause ->
                  failures.computeIfAbsent(
                      cause.getClass().getName() + " at " + placeOf(cause),
                      kind -> new AssertionError(kind + " for " + shown(text), cause)));
    }
    if (!failures.isEmpty()) {
      AssertionError all = new AssertionError("With seed " + SEED + ": " + failures.keySet());
      failures.values().forEach(all::addSuppressed);
      throw all;
    }
  }

  private Optional<Throwable> failureOf(Consumer<String> property, String text) {
    long start = THREADS.getCurrentThreadCpuTime();
    try {
      property.accept(text);
    } catch (RuntimeException | AssertionError | StackOverflowError thrown) {
      if (!refusal.test(thrown)) {
        return Optional.of(thrown);
      }
    }
    Duration took = Duration.ofNanos(THREADS.getCurrentThreadCpuTime() - start);
    return took.compareTo(LONGEST_RUN) > 0
        ? Optional.of(new AssertionError("took " + took))
        : Optional.empty();
  }

  private String damaged(Random random) {
    String text = oneOf(samples, random);
    for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
      int from = random.nextInt(text.length() + 1);
      int to = Math.min(text.length(), from + random.nextInt(4));
      String other = oneOf(samples, random);
      text =
          text.substring(0, from)
              + switch (random.nextInt(10)) {
                case 0 -> "";
                case 1 -> other.substring(random.nextInt(other.length() + 1));
                case 2 -> text.substring(to);
                case 3 -> text.substring(from, to) + text.substring(from);
                case 4, 5 -> (char) ('!' + random.nextInt(94)) + text.substring(to);
                case 6, 7 -> oneOf(pieces, random) + text.substring(to);
                default -> oneOf(pieces, random) + text.substring(from);
              };
    }
    return text;
  }

  private String stretched(Random random) {
    String text = oneOf(samples, random);
    String piece = oneOf(pieces, random);
    int at = random.nextInt(text.length() + 1);
    return text.substring(0, at) + piece.repeat(LONG_TEXT / piece.length()) + text.substring(at);
  }

  private static String oneOf(List<String> texts, Random random) {
    return texts.get(random.nextInt(texts.size()));
  }

  private static String placeOf(Throwable thrown) {
    return Stream.of(thrown.getStackTrace())
        .filter(frame -> frame.getClassName().startsWith("dev.slipway."))
        .findFirst()
        .map(frame -> frame.getFileName() + ":" + frame.getLineNumber())
        .orElse("a library");
  }

  private static String shown(String text) {
    StringBuilder shown = new StringBuilder();
    text.chars()
        .limit(SHOWN)
        .forEach(
            c ->
                shown.append(
                    c >= ' ' && c <= '~' ? Character.toString(c) : "\\u%04x".formatted(c)));
    return shown + " (" + text.length() + " characters)";
  }
}
