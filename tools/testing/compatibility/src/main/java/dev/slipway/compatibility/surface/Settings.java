package dev.slipway.compatibility.surface;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.slipway.compatibility.Product;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.ConfigMappingInterface;
import io.smallrye.config.ConfigMappings;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** Describes the services' settings, by the names of their environment variables. */
final class Settings {
  private Settings() {}

  static List<Element> of(Product product) throws IOException {
    List<URL> jars = new ArrayList<>();
    for (Path jar : product.jars()) {
      jars.add(jar.toUri().toURL());
    }
    String annotation = ConfigMapping.class.descriptorString();
    try (URLClassLoader services =
        new URLClassLoader(jars.toArray(URL[]::new), Settings.class.getClassLoader())) {
      return product.ownFiles(".class").entrySet().stream()
          .filter(file -> new String(file.getValue(), ISO_8859_1).contains(annotation))
          .flatMap(file -> of(load(file.getKey(), services)))
          .toList();
    }
  }

  static Stream<Element> of(Class<?> mapping) {
    return ConfigMappings.getProperties(ConfigMappings.ConfigClass.configClass(mapping))
        .entrySet()
        .stream()
        // A list is named twice, once with an index.
        .filter(setting -> !setting.getKey().endsWith("[*]"))
        .map(setting -> setting(setting.getKey(), setting.getValue()));
  }

  private static Class<?> load(String classFile, ClassLoader loader) {
    try {
      return Class.forName(
          classFile.replaceFirst("[.]class$", "").replace('/', '.'), false, loader);
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException("Cannot load " + classFile + "; run make build", e);
    }
  }

  private static Element setting(String name, ConfigMappingInterface.Property property) {
    Element element = Element.named(name.replaceAll("[.-]", "_").toUpperCase(Locale.ROOT));
    return property.hasDefaultValue()
        ? element.with(Trait.DEFAULT, property.getDefaultValue())
        : element.markedIf(property.getMethod().getReturnType() != Optional.class, Trait.REQUIRED);
  }
}
