package dev.slipway.chaos;

import dev.slipway.chaos.check.Promise;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The program behind {@code make chaos}. It prints a table, and exits with 1 if a trial failed. */
public final class Chaos {
  private Chaos() {}

  /** Takes the folder of the built product, the faults of each trial, and the seeds. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    List<String> numbers =
        List.of(arguments).subList(Math.min(1, arguments.length), arguments.length);
    if (numbers.size() < 2 || !numbers.stream().allMatch(number -> number.matches("\\d{1,9}"))) {
      System.err.println("FAULTS must be a whole number, and SEEDS one or more, such as '3 7'.");
      System.exit(2);
    }
    Path product = Path.of(arguments[0]).toAbsolutePath();
    int faults = Integer.parseInt(numbers.get(0));
    List<TrialResult> verdicts = new ArrayList<>();
    for (String seed : numbers.subList(1, numbers.size())) {
      TrialResult verdict =
          ChaosTrial.run(product, Long.parseLong(seed), faults, System.err::println);
      verdict.failures().forEach(System.err::println);
      System.err.println(row(verdict));
      verdicts.add(verdict);
    }
    System.out.println("| Seed | Faults | Changes | At rest after | Failures | Plants caught |");
    System.out.println("| --- | --- | --- | --- | --- | --- |");
    verdicts.forEach(verdict -> System.out.println(row(verdict)));
    System.exit(verdicts.stream().allMatch(TrialResult::passed) ? 0 : 1);
  }

  private static String row(TrialResult verdict) {
    return "| %d | %d | %d | %d s | %d | %d of %d |"
        .formatted(
            verdict.seed(),
            verdict.faults().size(),
            verdict.rounds(),
            verdict.settledIn().toSeconds(),
            verdict.failures().size(),
            verdict.plantsCaught().size(),
            Promise.values().length);
  }
}
