package dev.slipway.gateway.rest;

import dev.slipway.gateway.request.Refusal;
import dev.slipway.model.Durations;
import dev.slipway.model.admission.Suggestions;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.container.ResourceInfo;
import jakarta.ws.rs.core.UriInfo;
import java.lang.reflect.AnnotatedElement;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jboss.resteasy.reactive.RestQuery;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;
import org.jspecify.annotations.Nullable;

/**
 * Reads query parameters strictly: a misspelt {@code dryRun} or {@code orphan} must not turn into a
 * write. A route of the API takes only the parameters that it declares with {@link RestQuery}.
 */
class QueryParameters {
  @ServerRequestFilter(priority = RoleFilter.PRIORITY + 1)
  void check(RoutingContext request, ResourceInfo route, UriInfo uri) {
    Map<String, List<String>> given = uri.getQueryParameters();
    // The webhook is exempt: its URL is typed into a git server, which may add to it.
    if (given.isEmpty()
        || !request.normalizedPath().startsWith("/api/")
        || AuthenticationFilter.isOpen(request)) {
      return;
    }
    Map<String, Class<?>> declared = new LinkedHashMap<>();
    for (var parameter : route.getResourceMethod().getParameters()) {
      declare(parameter, parameter.getName(), parameter.getType(), declared);
    }
    refuseUnknown(given, List.copyOf(declared.keySet()));
    given.forEach(
        (name, values) -> {
          if (declared.get(name) == boolean.class) {
            var unused = flag(name, values);
          }
        });
  }

  static boolean flag(String name, List<String> values) {
    if (!List.of("true", "false").containsAll(values)) {
      throw Refusal.badRequest(name + ": must be true or false");
    }
    return values.contains("true");
  }

  static void refuseUnknown(Map<String, List<String>> given, List<String> known) {
    given.forEach(
        (name, values) -> {
          if (!known.contains(name)) {
            throw Refusal.badRequest(
                name + ": unknown query parameter; " + Suggestions.nearest(name, known));
          }
          if (values.size() > 1) {
            throw Refusal.badRequest(name + ": is given twice");
          }
        });
  }

  /** The default is cut to the maximum, which may be configured below it. */
  static Duration duration(String name, @Nullable String value, Duration fallback, Duration max) {
    if (value == null) {
      return fallback.compareTo(max) < 0 ? fallback : max;
    }
    return Durations.parse(value)
        .filter(time -> !time.isZero() && time.compareTo(max) <= 0)
        .orElseThrow(
            () ->
                Refusal.badRequest(
                    name + ": must be a duration of at most " + Durations.format(max)));
  }

  static long number(String name, @Nullable String value, long fallback, long max) {
    if (value != null && (!value.matches("[1-9]\\d{0,17}") || Long.parseLong(value) > max)) {
      throw Refusal.badRequest(name + ": must be a whole number from 1 to " + max);
    }
    return value == null ? fallback : Long.parseLong(value);
  }

  private static void declare(
      AnnotatedElement element, String name, Class<?> type, Map<String, Class<?>> declared) {
    RestQuery query = element.getAnnotation(RestQuery.class);
    if (query != null) {
      declared.put(query.value().isEmpty() ? name : query.value(), type);
    } else if (element.isAnnotationPresent(BeanParam.class)) {
      for (var field : type.getDeclaredFields()) {
        declare(field, field.getName(), field.getType(), declared);
      }
    }
  }
}
