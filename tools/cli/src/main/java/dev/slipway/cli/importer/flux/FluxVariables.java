package dev.slipway.cli.importer.flux;

import static dev.slipway.cli.importer.ImportedSpec.putAny;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.cli.importer.DeclaredObject;
import dev.slipway.cli.importer.NotConvertible;
import dev.slipway.cli.importer.OfflineRenderer;
import dev.slipway.cli.importer.Remarks;
import dev.slipway.cli.importer.TrackedFields;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.application.Variables;
import dev.slipway.model.yaml.Documents;
import dev.slipway.model.yaml.UnreadableText;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A Kustomization's variables. Those of the repository's ConfigMaps become plain values. */
final class FluxVariables {
  private static final Pattern USE = Pattern.compile("\\$\\$|\\$\\{#?(\\w+)(:?=|:[-?+])?");

  private record VariableSource(String kind, String name) {}

  private final FluxContext context;
  private final Remarks remarks;
  private final String namespace;
  private final boolean active;
  private final Map<String, String> plain = new TreeMap<>();
  private final Set<String> inline = new HashSet<>();
  private final List<VariableSource> copied = new ArrayList<>();
  private final Set<String> secretKeys = new HashSet<>();
  private boolean hasUnknownKeys;

  FluxVariables(TrackedFields fields, FluxContext context, Remarks remarks) {
    this.context = context;
    this.remarks = remarks;
    this.namespace = FluxIndex.namespaceOf(remarks.subject());
    fields.each("substituteFrom").forEach(this::read);
    fields
        .take("substitute")
        .forEachEntry(
            (name, value) -> {
              plain.put(name, value.asText(""));
              inline.add(name);
            });
    this.active =
        fields.text("substituteStrategy").equals("Always") || !plain.isEmpty() || !copied.isEmpty();
  }

  private void read(TrackedFields reference) {
    VariableSource source = new VariableSource(reference.text("kind"), reference.text("name"));
    String key = DeclaredObject.title(source.kind(), namespace, source.name());
    boolean optional = reference.flag("optional");
    JsonNode found = context.index().find(key).map(DeclaredObject::json).orElseGet(Json::object);
    if (source.kind().equals("ConfigMap") && !found.isEmpty() && !found.has("sops")) {
      found.path("data").forEachEntry((name, value) -> plain.put(name, value.asText("")));
      remarks.note(
          "The variables of " + key + " are now in each spec that uses them. Edit them there.");
      return;
    }
    copied.add(source);
    Stream.of("data", "stringData")
        .flatMap(field -> found.path(field).propertyStream())
        .map(Map.Entry::getKey)
        .forEach(
            name -> {
              secretKeys.add(name);
              plain.remove(name);
            });
    if (found.isEmpty()) {
      hasUnknownKeys = true;
      if (optional) {
        remarks.note(
            key + " is optional for Flux. If the cluster lacks it, make its copy an empty Secret.");
      }
      if (!plain.isEmpty()) {
        remarks.note(
            key
                + " wins over a ConfigMap's variables in Flux. If it has one of them too, remove that from substitute.values.");
      }
    }
  }

  /** The object as Flux applies it, with a marker for each variable of a Secret. */
  DeclaredObject expand(DeclaredObject object) {
    if (!active || Variables.isDisabledFor(object.json()) || !object.text().contains("$")) {
      return object;
    }
    try {
      giveMissingOnesNoValue(object);
      JsonNode json =
          Documents.readAsHelm(new Variables(plain, Map.of()).expand(withMarkers(object.text())))
              .get(0)
              .content();
      OfflineRenderer.takeOrigin(json);
      return new DeclaredObject(object.file(), json, object.text());
    } catch (UnreadableText e) {
      throw new NotConvertible(
          "its variables make %s in %s invalid YAML. Correct them."
              .formatted(object.title(), object.file()));
    } catch (IllegalArgumentException e) {
      throw new NotConvertible(
          "%s in %s: %s."
              .formatted(
                  object.title(),
                  object.file(),
                  object.kind().equals("Secret") ? "a variable is malformed" : e.getMessage()));
    }
  }

  /** The {@code substitute} of an Application with these objects; null if Flux expands nothing. */
  @Nullable ObjectNode substituteFor(List<DeclaredObject> objects) {
    return active
        ? substituteFor(
            objects.stream()
                .filter(object -> !Variables.isDisabledFor(object.json()))
                .map(DeclaredObject::text)
                .collect(joining()),
            true)
        : null;
  }

  /** The {@code substitute} with every variable, for objects that were not seen. */
  @Nullable ObjectNode substituteForAny() {
    return active ? substitute(plain) : null;
  }

  ObjectNode substituteFor(String text, boolean withInline) {
    Set<String> used = namesIn(text);
    Map<String, String> values = new TreeMap<>(plain);
    values
        .entrySet()
        .removeIf(
            each ->
                !used.contains(each.getKey())
                    && !(withInline
                        && inline.contains(each.getKey())
                        && !DeferredVariables.anyIn(each.getValue())));
    return substitute(values);
  }

  private ObjectNode substitute(Map<String, String> values) {
    ObjectNode substitute = Json.object();
    putAny(substitute, "values", values);
    putAny(
        substitute,
        "from",
        copied.stream()
            .map(source -> context.secrets().copyOf(source.kind(), namespace, source.name()))
            .toList());
    return substitute;
  }

  private boolean isSecret(String name) {
    return !plain.containsKey(name) && (hasUnknownKeys || secretKeys.contains(name));
  }

  private void giveMissingOnesNoValue(DeclaredObject object) {
    USE.matcher(object.text())
        .results()
        .filter(use -> use.group(1) != null && use.group(2) == null)
        .map(use -> use.group(1))
        .filter(name -> !plain.containsKey(name) && !isSecret(name))
        .forEach(
            name -> {
              plain.put(name, "");
              remarks.note(
                  "%s uses the variable %s, which has no value. It is now empty, as in a Flux that is not strict."
                      .formatted(object.file(), name));
            });
  }

  private String withMarkers(String text) {
    StringBuilder marked = new StringBuilder();
    Matcher use = USE.matcher(text);
    int done = 0;
    while (use.find(done)) {
      int end = use.group(1) == null ? use.end() : endOfVariable(text, use.start());
      String expression = text.substring(use.start(), end);
      marked.append(text, done, use.start());
      marked.append(
          namesIn(expression).stream().anyMatch(this::isSecret)
              ? context.deferred().markerFor(expression, this)
              : expression);
      done = end;
    }
    return marked.append(text, done, text.length()).toString();
  }

  private static int endOfVariable(String text, int start) {
    int depth = 0;
    for (int i = start; i < text.length(); i++) {
      if (text.startsWith("${", i)) {
        depth++;
      } else if (text.charAt(i) == '}' && --depth == 0) {
        return i + 1;
      }
    }
    throw new IllegalArgumentException("a variable is not closed");
  }

  private static Set<String> namesIn(String text) {
    return USE.matcher(text)
        .results()
        .map(use -> use.group(1))
        .filter(Objects::nonNull)
        .collect(toSet());
  }
}
