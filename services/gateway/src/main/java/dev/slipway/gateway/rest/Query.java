package dev.slipway.gateway.rest;

import dev.slipway.gateway.Refusal;
import dev.slipway.model.Durations;
import dev.slipway.model.admission.Suggestions;
import jakarta.ws.rs.core.UriInfo;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A request's query parameters, read strictly: a misspelt {@code dryRun} or {@code orphan} must not
 * turn into a write.
 */
final class Query {
  private final Map<String, List<String>> parameters;

  Query(Map<String, List<String>> parameters, String... known) {
    this.parameters = parameters;
    parameters.forEach(
        (name, values) -> {
          if (!List.of(known).contains(name)) {
            throw Refusal.badRequest(
                name + ": unknown query parameter; " + Suggestions.nearest(name, List.of(known)));
          }
          if (values.size() > 1) {
            throw Refusal.badRequest(name + ": is given twice");
          }
        });
  }

  static Query of(UriInfo request, String... known) {
    return new Query(request.getQueryParameters(), known);
  }

  Optional<String> text(String name) {
    return parameters.getOrDefault(name, List.of()).stream()
        .findFirst()
        .filter(value -> !value.isEmpty());
  }

  boolean flag(String name) {
    String value = text(name).orElse("");
    if (parameters.containsKey(name) && !value.equals("true") && !value.equals("false")) {
      throw Refusal.badRequest(name + ": must be true or false");
    }
    return value.equals("true");
  }

  /** The usual one is cut to the longest, which may be configured below it. */
  Duration duration(String name, Duration usual, Duration longest) {
    return text(name)
        .map(
            text ->
                Durations.parse(text)
                    .filter(time -> !time.isZero() && time.compareTo(longest) <= 0)
                    .orElseThrow(
                        () ->
                            Refusal.badRequest(
                                name
                                    + ": must be a duration of at most "
                                    + Durations.format(longest))))
        .orElse(usual.compareTo(longest) < 0 ? usual : longest);
  }

  long number(String name, long fallback, long most) {
    Optional<String> value = text(name);
    if (value.isPresent()
        && (!value.get().matches("[1-9]\\d{0,17}") || Long.parseLong(value.get()) > most)) {
      throw Refusal.badRequest(name + ": must be a whole number from 1 to " + most);
    }
    return value.map(Long::valueOf).orElse(fallback);
  }
}
