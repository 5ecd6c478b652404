package dev.slipway.reference;

import static dev.slipway.reference.MarkdownWriter.code;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.Durations;
import dev.slipway.model.InputLimits;
import dev.slipway.process.Limit;
import dev.slipway.process.ReadLimits;
import dev.slipway.reconciler.source.SourceLimits;
import dev.slipway.testkit.MappedSetting;
import io.smallrye.config.ConfigMapping;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The services' config mappings and the {@link Limit}s, each with its Javadoc. */
final class SettingsPage {
  private static final String EVERY_SERVICE = "Every service";

  /** These settings are optional in their mapping, which falls back on a constant. */
  private static final Map<String, String> DEFAULTS_IN_CODE =
      Map.of(
          "slipway.limits.resource-bytes", InputLimits.size(InputLimits.DEFAULT.resourceBytes()),
          "slipway.limits.request-bytes", InputLimits.size(InputLimits.DEFAULT.requestBytes()),
          "slipway.limits.documents", code(InputLimits.DEFAULT.documents()),
          "slipway.limits.depth", code(InputLimits.DEFAULT.depth()),
          "slipway.limits.values", code(InputLimits.DEFAULT.values()),
          "slipway.limits.rendered-objects", code(SourceLimits.DEFAULT.objects()),
          "slipway.limits.rendered-bytes", InputLimits.size(SourceLimits.DEFAULT.bytes()));

  private SettingsPage() {}

  static void write(MarkdownWriter page) {
    page.heading(1, "Settings");
    page.paragraph(
        "Give a service each setting as an environment variable. `slipway up` and the Helm chart set all that are required. Write a size as a number of bytes, and a time as a duration such as `90s`.");
    page.paragraph(
        "The services also read the variables of Quarkus. `KAFKA_BOOTSTRAP_SERVERS` names the brokers, and any other `KAFKA_NAME` sets the option `name` of every Kafka client, with `_` for a dot. `QUARKUS_HTTP_HOST` and `QUARKUS_HTTP_PORT` say where health, metrics and the gateway's routes are served.");
    rowsByService()
        .forEach(
            (service, rows) -> {
              page.heading(2, service);
              page.table(
                  List.of("Variable", "Property", "Default", "Means"),
                  rows.stream()
                      .sorted(Comparator.comparing(row -> row.get(0).replace("`", "")))
                      .toList());
            });
    JavaSource limits =
        JavaSource.containing("enum Limit ")
            .filter(source -> source.classes().anyMatch(Limit.class::equals))
            .findFirst()
            .orElseThrow();
    page.heading(2, "Limits on other servers");
    page.paragraph(limits.javadoc(Limit.class));
    page.table(
        List.of("Variable", "Default", "Limits"),
        Stream.of(Limit.values())
            .map(
                limit ->
                    List.of(
                        code(limit.setting()),
                        defaultOf(limit),
                        meaning(limits, Limit.class, limit.name())))
            .toList());
  }

  private static Map<String, List<List<String>>> rowsByService() {
    Map<String, List<List<String>>> rows = new TreeMap<>();
    for (JavaSource source : JavaSource.containing("@ConfigMapping").toList()) {
      String module = source.module().replace("services/", "");
      source
          .classes()
          .filter(type -> type.isAnnotationPresent(ConfigMapping.class))
          .flatMap(MappedSetting::in)
          .forEach(
              setting ->
                  rows.computeIfAbsent(
                          module.equals("common") ? EVERY_SERVICE : "The " + module + " service",
                          unused -> new ArrayList<>())
                      .add(row(source, setting)));
    }
    return rows;
  }

  private static List<String> row(JavaSource source, MappedSetting setting) {
    Method method = setting.property().getMethod();
    return List.of(
        code(setting.variable()),
        code(setting.name()),
        setting
            .defaultValue()
            .map(MarkdownWriter::code)
            .orElse(
                setting.required()
                    ? "required"
                    : DEFAULTS_IN_CODE.getOrDefault(setting.name(), "")),
        meaning(source, method.getDeclaringClass(), method.getName()));
  }

  private static String defaultOf(Limit limit) {
    ReadLimits defaults = ReadLimits.of(Map.of());
    if (limit == Limit.PROGRAM_MEMORY_BYTES) {
      // It depends on the machine, and the page must not.
      return "varies";
    }
    if (limit.isTime()) {
      return code(Durations.format(defaults.time(limit)));
    }
    return limit.isSize() ? InputLimits.size(defaults.amount(limit)) : code(defaults.amount(limit));
  }

  private static String meaning(JavaSource source, Class<?> type, String member) {
    String javadoc = source.javadoc(type, member);
    assertThat(javadoc)
        .as("the Javadoc of %s#%s, which the manual shows", type.getName(), member)
        .isNotEmpty();
    return javadoc;
  }
}
