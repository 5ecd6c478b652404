package dev.slipway.cli.importer.flux;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.cli.importer.NotConvertible;
import dev.slipway.model.Json;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Variables whose values are in Secrets, and so are not known offline. A marker stands for each
 * while the repository is followed, and a release's values get the variable back.
 */
final class DeferredVariables {
  private static final Pattern MARKER = Pattern.compile("slipwaydeferred(\\d{1,9})x");
  private static final Pattern DOLLAR = Pattern.compile("\\$(?=[${]|" + MARKER + ")");

  private record DeferredVariable(String expression, FluxVariables scope) {}

  private final List<DeferredVariable> variables = new ArrayList<>();

  static boolean anyIn(String text) {
    return MARKER.matcher(text).find();
  }

  String markerFor(String expression, FluxVariables scope) {
    DeferredVariable variable = new DeferredVariable(expression, scope);
    if (!variables.contains(variable)) {
      variables.add(variable);
    }
    return "slipwaydeferred" + variables.indexOf(variable) + "x";
  }

  Optional<String> firstIn(String text) {
    return MARKER.matcher(text).results().findFirst().map(found -> at(found).expression());
  }

  /** Puts the variables back into the values of {@code holder}, and returns their substitute. */
  Optional<ObjectNode> restore(ObjectNode holder) {
    List<DeferredVariable> used =
        MARKER.matcher(holder.path("values").toString()).results().map(this::at).toList();
    if (used.isEmpty()) {
      return Optional.empty();
    }
    List<ObjectNode> wanted =
        used.stream()
            .collect(
                groupingBy(
                    DeferredVariable::scope,
                    LinkedHashMap::new,
                    mapping(DeferredVariable::expression, joining())))
            .entrySet()
            .stream()
            .map(each -> each.getKey().substituteFor(each.getValue(), false))
            .distinct()
            .toList();
    if (wanted.size() > 1) {
      throw new NotConvertible(
          "its values take variables from the Secrets of several Kustomizations. Give them all to one.");
    }
    String escaped = DOLLAR.matcher(holder.path("values").toString()).replaceAll("\\$\\$");
    String restored =
        MARKER
            .matcher(escaped)
            .replaceAll(
                found ->
                    Matcher.quoteReplacement(
                        Json.text(at(found).expression()).replaceAll("^\"|\"$", "")));
    holder.set("values", Json.read(restored, ObjectNode.class));
    return Optional.of(wanted.get(0));
  }

  private DeferredVariable at(MatchResult marker) {
    return variables.get(Integer.parseInt(marker.group(1)));
  }
}
