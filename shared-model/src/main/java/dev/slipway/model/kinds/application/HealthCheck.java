package dev.slipway.model.kinds.application;

import dev.slipway.model.Field;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * CEL expressions that judge the objects of one kind, in place of the built-in rule. The gateway
 * compiles them, which keeps CEL out of the CLI.
 *
 * @param apiVersion the objects' API version
 * @param kind the objects' kind
 * @param progressing true while an object is still on its way
 * @param failed true when an object has failed
 * @param healthy true when an object is healthy
 */
public record HealthCheck(
    String apiVersion,
    String kind,
    @Nullable String progressing,
    @Nullable String failed,
    String healthy) {
  private static final int MOST_CHECKS = 32;
  private static final int LONGEST_EXPRESSION = 2000;
  private static final Pattern API_VERSION =
      Pattern.compile("([a-z0-9][a-z0-9.-]{0,252}/)?[a-z][a-z0-9-]{0,62}");

  /** The API group; empty for the core group. */
  public String group() {
    return apiVersion.substring(0, Math.max(0, apiVersion.indexOf('/')));
  }

  /** The expressions that are given, by their field's name, in the order in which they decide. */
  public Map<String, String> expressions() {
    Map<String, String> given = new LinkedHashMap<>();
    Optional.ofNullable(progressing).ifPresent(text -> given.put("progressing", text));
    Optional.ofNullable(failed).ifPresent(text -> given.put("failed", text));
    given.put("healthy", healthy);
    return given;
  }

  static void check(List<HealthCheck> checks, Field list) {
    list.require(checks.size() <= MOST_CHECKS, "must have at most " + MOST_CHECKS + " entries");
    Set<List<String>> kinds = new HashSet<>();
    list.each(
        checks,
        (check, field) -> {
          field
              .at("kind")
              .require(
                  kinds.add(List.of(check.group(), check.kind())),
                  "an earlier check has this group and kind");
          check.check(field);
        });
  }

  private void check(Field field) {
    field
        .at("apiVersion")
        .require(API_VERSION.matcher(apiVersion).matches(), "must be like v1 or example.com/v1");
    field.at("kind").require(kind.matches("[A-Z][A-Za-z0-9-]{0,62}"), "must be like Database");
    field
        .at("kind")
        .require(
            !(group().isEmpty() && kind.equals("Secret")),
            "cannot be Secret, since an error could quote a value");
    expressions()
        .forEach(
            (name, text) ->
                field
                    .at(name)
                    .require(
                        !text.isBlank() && text.length() <= LONGEST_EXPRESSION,
                        "must have 1 to " + LONGEST_EXPRESSION + " characters"));
  }
}
