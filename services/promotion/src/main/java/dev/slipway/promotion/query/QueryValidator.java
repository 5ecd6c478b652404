package dev.slipway.promotion.query;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.slipway.common.prometheus.PrometheusClient;
import dev.slipway.common.prometheus.QueryResult;
import dev.slipway.model.Obstacle;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Objective;
import dev.slipway.model.kinds.promotion.SeriesSelector;
import dev.slipway.promotion.evidence.ReadingReason;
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

/** Finds mistakes that would let any canary pass, such as a misspelt name or a missing matcher. */
public record QueryValidator(PrometheusClient prometheus, Instant time, Objective objective) {
  private static final String NAME = "__name__";
  private static final Pattern LIKE_A_REGEX = Pattern.compile("\\.[.*+]|[|\\[]");
  private static final Duration ANY_WINDOW = Duration.ofMinutes(1);
  private static final CompletableFuture<Optional<Obstacle>> NO_FAULT =
      completedFuture(Optional.empty());

  public CompletableFuture<Optional<Obstacle>> of(QueryVariables canary, QueryVariables stable) {
    return orElse(tracks(canary, stable), () -> names(canary));
  }

  public CompletableFuture<Optional<Obstacle>> ofLiveCanary(
      QueryVariables canary, QueryVariables stable) {
    return orElse(of(canary, stable), () -> findsCanary(canary, stable));
  }

  /** A misspelt name selects nothing, which would read as no errors. */
  public CompletableFuture<Optional<Obstacle>> names(QueryVariables track) {
    return Boolean.TRUE.equals(objective.allowAbsent())
        ? NO_FAULT
        : firstFault(
            objective.templates().stream()
                .flatMap(template -> selectors(template, track).stream())
                .flatMap(QueryValidator::namesIn)
                .distinct()
                .toList(),
            name -> seenInADay(name.selector(), ReadingReason.UNKNOWN_NAME.because(name.lack())));
  }

  /**
   * For a canary that has data. A matcher that picks the track, and that no series of any metric
   * meets, would hide the errors behind it.
   */
  private CompletableFuture<Optional<Obstacle>> findsCanary(
      QueryVariables canary, QueryVariables stable) {
    if (Boolean.TRUE.equals(objective.allowAbsent())) {
      return NO_FAULT;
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
        this::selectsAnything);
  }

  private CompletableFuture<Optional<Obstacle>> selectsAnything(String matcher) {
    Obstacle fault =
        ReadingReason.NOT_OF_THE_CANARY
            .because("no series at all has " + matcher)
            .withAdvice(
                "Select by the label that holds the canary's name, or set allowAbsent: true.");
    return ifAny("{" + NAME + "!=\"\"," + matcher + "}", NO_FAULT, () -> found(fault));
  }

  /** Those that select a track by what is its own. */
  private static List<String> trackMatchers(
      String template, QueryVariables canary, QueryVariables stable) {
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
  private CompletableFuture<Optional<Obstacle>> tracks(
      QueryVariables canary, QueryVariables stable) {
    if (Boolean.TRUE.equals(objective.allowBothTracks())) {
      return NO_FAULT;
    }
    return firstFault(objective.templates(), template -> tracks(template, canary, stable));
  }

  private CompletableFuture<Optional<Obstacle>> tracks(
      String template, QueryVariables canary, QueryVariables stable) {
    List<SeriesSelector> own = selectors(template, canary);
    List<SeriesSelector> other = selectors(template, stable);
    String field =
        !objective.counted() ? "the query" : template.equals(objective.bad()) ? "bad" : "total";
    Obstacle mixed =
        ReadingReason.NOT_OF_THE_CANARY.because(field + " does not tell the canary from stable");
    List<String> ofCanary =
        own.stream()
            .filter(selector -> trackMatchers(selector, other).findAny().isPresent())
            .map(SeriesSelector::metric)
            .toList();
    // Such as a ratio that selects the canary in its denominator, and every Pod in its numerator.
    boolean partly =
        own.stream().anyMatch(each -> other.contains(each) && ofCanary.contains(each.metric()));
    boolean hasStable = stable.lacking(objective).isEmpty();
    CompletableFuture<Optional<Obstacle>> fault = found(mixed);
    for (int i = 0; i < own.size() && !ofCanary.isEmpty() && !partly; i++) {
      String shared = own.get(i).text() + " and " + other.get(i).text();
      if (!own.get(i).equals(other.get(i))) {
        fault =
            fault.thenCompose(
                last ->
                    last.isEmpty() || !hasStable
                        ? NO_FAULT
                        : ifAny(shared, found(mixed), () -> NO_FAULT));
      }
    }
    return fault;
  }

  /** Only a warning, since a service may well have had no error. */
  public CompletableFuture<Optional<Obstacle>> anyBad(QueryVariables track) {
    return objective.bad() == null
        ? NO_FAULT
        : seenInADay(
            track.fill(objective.bad(), ANY_WINDOW),
            ReadingReason.NOTHING_BAD.because(
                "bad has selected no series for a day, as it also would if a label's value were mistyped"));
  }

  /** A selector for all series with a name, and how to say that there is none. */
  private record Name(String selector, String lack) {}

  private static Stream<Name> namesIn(SeriesSelector selector) {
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
        String lack =
            " has %s, which is taken literally; a regular expression needs =~"
                .formatted(matcher.text());
        names.add(new Name(start + matcher.text() + "}", none + lack));
      }
    }
    return names.stream();
  }

  private static CompletableFuture<Optional<Obstacle>> found(Obstacle fault) {
    return completedFuture(Optional.of(fault));
  }

  /** The present is asked first, since a day of a large metric is much to read. */
  private CompletableFuture<Optional<Obstacle>> seenInADay(String selector, Obstacle otherwise) {
    String inADay = "last_over_time(" + selector + "[1d])";
    return ifAny(selector, NO_FAULT, () -> ifAny(inADay, NO_FAULT, () -> found(otherwise)));
  }

  private CompletableFuture<Optional<Obstacle>> ifAny(
      String series,
      CompletableFuture<Optional<Obstacle>> then,
      Supplier<CompletableFuture<Optional<Obstacle>>> otherwise) {
    return prometheus
        .instant("count(" + series + ")", time)
        .thenCompose(
            answer -> {
              if (answer instanceof QueryResult.Failed failed) {
                return found(failed.cause().because(failed.message()));
              }
              return ((QueryResult.Data) answer).series().isEmpty() ? otherwise.get() : then;
            });
  }

  private static <T> CompletableFuture<Optional<Obstacle>> firstFault(
      List<T> all, Function<T, CompletableFuture<Optional<Obstacle>>> check) {
    CompletableFuture<Optional<Obstacle>> fault = NO_FAULT;
    for (T each : all) {
      fault = orElse(fault, () -> check.apply(each));
    }
    return fault;
  }

  private static CompletableFuture<Optional<Obstacle>> orElse(
      CompletableFuture<Optional<Obstacle>> first,
      Supplier<CompletableFuture<Optional<Obstacle>>> next) {
    return first.thenCompose(fault -> fault.isPresent() ? completedFuture(fault) : next.get());
  }

  private static List<SeriesSelector> selectors(String template, QueryVariables track) {
    return SeriesSelector.in(track.fill(template, ANY_WINDOW));
  }
}
