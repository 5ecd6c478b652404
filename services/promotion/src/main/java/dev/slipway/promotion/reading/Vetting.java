package dev.slipway.promotion.reading;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.slipway.common.prometheus.PrometheusClient;
import dev.slipway.common.prometheus.QueryResult;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Objective;
import dev.slipway.model.kinds.promotion.SeriesSelector;
import dev.slipway.promotion.evidence.Observation.Missing;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the mistakes with which a query gives numbers, and yet says nothing of the canary. */
public record Vetting(PrometheusClient prometheus, Instant time) {
  private static final String NAME = "__name__";
  private static final Pattern LIKE_A_REGEX = Pattern.compile("\\.[.*+]|[|\\[]");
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
  public CompletableFuture<Optional<Missing>> names(Objective objective, Variables track) {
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

  /**
   * For a canary that has data. A matcher that picks the track, and that no series of any metric
   * meets, would hide the errors behind it.
   */
  public CompletableFuture<Optional<Missing>> findsCanary(
      Objective objective, Variables canary, Variables stable) {
    if (Boolean.TRUE.equals(objective.allowAbsent())) {
      return SOUND;
    }
    // Those of total have just been seen to select something.
    List<String> known =
        objective.total() == null ? List.of() : trackMatchers(objective.total(), canary, stable);
    return firstFault(
        objective.templates().stream()
            .flatMap(template -> trackMatchers(template, canary, stable).stream())
            .filter(matcher -> !known.contains(matcher))
            .distinct()
            .toList(),
        matcher ->
            ifAny(
                "{" + NAME + "!=\"\"," + matcher + "}",
                SOUND,
                () ->
                    completedFuture(
                        Optional.of(
                            new Missing(
                                "NotOfTheCanary",
                                "no series at all has " + matcher,
                                "Select by the label that holds the canary's name, or set allowAbsent: true.")))));
  }

  /** Those that select a track by what is its own. */
  private static List<String> trackMatchers(String template, Variables canary, Variables stable) {
    List<SeriesSelector> other = selectors(template, stable);
    return selectors(template, canary).stream()
        .flatMap(selector -> trackMatchers(selector, other))
        .toList();
  }

  private static Stream<String> trackMatchers(SeriesSelector own, List<SeriesSelector> ofStable) {
    return own.matchers().stream()
        .filter(
            matcher ->
                matcher.operator().startsWith("=")
                    && ofStable.stream()
                        .noneMatch(selector -> selector.matchers().contains(matcher)))
        .map(SeriesSelector.Matcher::text);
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
          List<SeriesSelector> own = selectors(template, canary);
          List<SeriesSelector> other = selectors(template, stable);
          Missing mixed =
              new Missing(
                  "NotOfTheCanary",
                  (!objective.counted()
                          ? "the query"
                          : template.equals(objective.bad()) ? "bad" : "total")
                      + " does not tell the canary from stable",
                  "Select by ${pods}, ${nodes} or ${track}, or set allowBothTracks: true.");
          CompletableFuture<Optional<Missing>> fault = completedFuture(Optional.of(mixed));
          List<SeriesSelector> ofCanary =
              own.stream()
                  .filter(selector -> trackMatchers(selector, other).findAny().isPresent())
                  .toList();
          // Such as a ratio that selects the canary below the line, and every Pod above it.
          boolean partly =
              own.stream()
                  .anyMatch(
                      selector ->
                          other.contains(selector)
                              && ofCanary.stream()
                                  .anyMatch(picked -> picked.metric().equals(selector.metric())));
          for (int i = 0; i < own.size() && !ofCanary.isEmpty() && !partly; i++) {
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

  private static Stream<Name> names(SeriesSelector selector) {
    Optional<String> byLabel =
        selector.matchers().stream()
            .filter(matcher -> matcher.label().equals(NAME) && matcher.operator().startsWith("="))
            .findFirst()
            .map(SeriesSelector.Matcher::text);
    boolean named = !selector.metric().isEmpty() || byLabel.isPresent();
    String metric = byLabel.map(matcher -> "{" + matcher + "}").orElse(selector.metric());
    String start = byLabel.map(matcher -> "{" + matcher + ",").orElse(metric + "{");
    String none = named ? "no series of " + metric : "no series";
    List<Name> names = new ArrayList<>();
    if (named) {
      names.add(new Name(metric, "Prometheus has no metric " + metric));
    }
    for (SeriesSelector.Matcher matcher : selector.matchers()) {
      // To ask for an empty label is to ask for series that lack it.
      if (!matcher.label().equals(NAME)
          && !(matcher.operator().startsWith("=") && matcher.value().isEmpty())) {
        names.add(
            new Name(
                start + matcher.label() + "!=\"\"}", none + " has the label " + matcher.label()));
      }
      if (matcher.operator().equals("=") && LIKE_A_REGEX.matcher(matcher.value()).find()) {
        names.add(
            new Name(
                start + matcher.text() + "}",
                none
                    + " has "
                    + matcher.text()
                    + ", which is taken literally; a regular expression needs =~"));
      }
    }
    return names.stream();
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
              if (answer instanceof QueryResult.Failed failed) {
                return completedFuture(
                    Optional.of(Observer.missing(failed.cause(), failed.message())));
              }
              return ((QueryResult.Data) answer).series().isEmpty() ? otherwise.get() : then;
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

  private static List<SeriesSelector> selectors(String template, Variables track) {
    return SeriesSelector.in(track.fill(template, ANY_WINDOW));
  }
}
