package dev.slipway.testkit;

import io.smallrye.config.ConfigMappingInterface;
import io.smallrye.config.ConfigMappings;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** One setting of a service's config mapping, such as {@code slipway.queue.threads}. */
public record MappedSetting(String name, ConfigMappingInterface.Property property) {
  public static Stream<MappedSetting> in(Class<?> mapping) {
    return ConfigMappings.getProperties(ConfigMappings.ConfigClass.configClass(mapping))
        .entrySet()
        .stream()
        // A list is named twice, once with an index.
        .filter(setting -> !setting.getKey().endsWith("[*]"))
        .map(setting -> new MappedSetting(setting.getKey(), setting.getValue()));
  }

  /** The environment variable that sets it. */
  public String variable() {
    return name.replaceAll("[.-]", "_").toUpperCase(Locale.ROOT);
  }

  public Optional<String> defaultValue() {
    return property.hasDefaultValue() ? Optional.of(property.getDefaultValue()) : Optional.empty();
  }

  public boolean required() {
    return !property.hasDefaultValue() && property.getMethod().getReturnType() != Optional.class;
  }
}
