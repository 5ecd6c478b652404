package dev.slipway.promotion.reading;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.slipway.common.prometheus.Answer;
import dev.slipway.common.prometheus.Queries;
import dev.slipway.model.kinds.PromotionPolicySpec.Objective;
import dev.slipway.model.kinds.Selector;
import dev.slipway.promotion.evidence.Observation.Missing;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Finds the mistakes with which a query gives numbers, and yet says nothing of the canary. */
public record Vetting(Queries prometheus, Instant time) {
  private static final String NAME = "__name__";
  private static final Duration ANY_WINDOW = Duration.ofMinutes(1);
  private static final CompletableFuture<Optional<Missing>> SOUND =
      completedFuture(Optional.empty());

  public CompletableFuture<Optional<Missing>> of(
      Objective objective, Variables canary, Variables stable) {
    return tracks(objective, canary, stable)
        .thenCompose(
            fault -> fault.isPresent() ? completedFuture(fault) : names(objective, canary));
  }

  /** A misspelt name selects nothing, which would read as no errors. */
  private CompletableFuture<Optional<Missing>> names(Objective objective, Variables track) {
    return Boolean.TRUE.equals(objective.allowAbsent())
        ? SOUND
        : firstFault(
            objective.templates().stream()
                .flatMap(template -> selectors(template, track).stream())
                .flatMap(Vetting::names)
                .distinct()
                .toList(),
            this::exists);
  }

  /** Both of a counted objective's selectors must tell the tracks apart, and one of a query's. */
  private CompletableFuture<Optional<Missing>> tracks(
      Objective objective, Variables canary, Variables stable) {
    if (Boolean.TRUE.equals(objective.allowBothTracks())) {
      return SOUND;
    }
    boolean hasStable = stable.lacking(objective).isEmpty();
    return firstFault(
        objective.templates(),
        template -> {
          List<Selector> own = selectors(template, canary);
          List<Selector> other = selectors(template, stable);
          Missing mixed =
              new Missing(
                  "NotOfTheCanary",
                  (!objective.counted()
                          ? "the query"
                          : template.equals(objective.bad()) ? "bad" : "total")
                      + " does not tell the canary from stable",
                  "Select by ${pods}, ${nodes} or ${track}, or set allowBothTracks: true.");
          CompletableFuture<Optional<Missing>> fault = completedFuture(Optional.of(mixed));
          for (int i = 0; i < own.size(); i++) {
            String shared = own.get(i).text() + " and " + other.get(i).text();
            if (!own.get(i).equals(other.get(i))) {
              fault =
                  fault.thenCompose(
                      found ->
                          found.isEmpty() || !hasStable
                              ? SOUND
                              : ifAny(shared, completedFuture(Optional.of(mixed)), () -> SOUND));
            }
          }
          return fault;
        });
  }

  /** Only a doubt, since a service may well have had no error. */
  public CompletableFuture<Optional<Missing>> anyBad(Objective objective, Variables track) {
    return objective.bad() == null
        ? SOUND
        : seenInADay(
            track.fill(objective.bad(), ANY_WINDOW),
            new Missing(
                "NothingBad",
                "bad has selected no series for a day, as it also would if a label's value were mistyped",
                "Check that it selects the counters of errors."));
  }

  /** A selector for all series with a name, and how to say that there is none. */
  private record Name(String selector, String lack) {}

  private static Stream<Name> names(Selector selector) {
    Optional<String> byLabel =
        selector.matchers().stream()
            .filter(matcher -> matcher.label().equals(NAME) && matcher.operator().startsWith("="))
            .findFirst()
            .map(Selector.Matcher::text);
    if (selector.metric().isEmpty() && byLabel.isEmpty()) {
      return Stream.empty();
    }
    String metric = byLabel.map(matcher -> "{" + matcher + "}").orElse(selector.metric());
    String start = byLabel.map(matcher -> "{" + matcher + ",").orElse(metric + "{");
    return Stream.concat(
        Stream.of(new Name(metric, "Prometheus has no metric " + metric)),
        selector.matchers().stream()
            // To ask for an empty label is to ask for series that lack it.
            .filter(matcher -> !(matcher.operator().startsWith("=") && matcher.value().isEmpty()))
            .map(Selector.Matcher::label)
            .filter(label -> !label.equals(NAME))
            .map(
                label ->
                    new Name(
                        start + label + "!=\"\"}",
                        "no series of " + metric + " has the label " + label)));
  }

  private CompletableFuture<Optional<Missing>> exists(Name name) {
    Missing unknown =
        new Missing(
            "UnknownName",
            name.lack(),
            "Mend the name. If it appears only with the first error, set allowAbsent: true.");
    return seenInADay(name.selector(), unknown);
  }

  /** The present is asked first, since a day of a large metric is much to read. */
  private CompletableFuture<Optional<Missing>> seenInADay(String selector, Missing otherwise) {
    return ifAny(
        selector,
        SOUND,
        () ->
            ifAny(
                "last_over_time(" + selector + "[1d])",
                SOUND,
                () -> completedFuture(Optional.of(otherwise))));
  }

  private CompletableFuture<Optional<Missing>> ifAny(
      String series,
      CompletableFuture<Optional<Missing>> then,
      Supplier<CompletableFuture<Optional<Missing>>> otherwise) {
    return prometheus
        .instant("count(" + series + ")", time)
        .thenCompose(
            answer -> {
              if (answer instanceof Answer.Failed failed) {
                return completedFuture(
                    Optional.of(Observer.missing(failed.cause(), failed.message())));
              }
              return ((Answer.Data) answer).series().isEmpty() ? otherwise.get() : then;
            });
  }

  private static <T> CompletableFuture<Optional<Missing>> firstFault(
      List<T> all, Function<T, CompletableFuture<Optional<Missing>>> check) {
    CompletableFuture<Optional<Missing>> fault = SOUND;
    for (T each : all) {
      fault =
          fault.thenCompose(
              found -> found.isPresent() ? completedFuture(found) : check.apply(each));
    }
    return fault;
  }

  private static List<Selector> selectors(String template, Variables track) {
    return Selector.in(track.fill(template, ANY_WINDOW));
  }
}
