package dev.slipway.compatibility.surface;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.slipway.compatibility.product.BuiltProduct;
import dev.slipway.testkit.MappedSetting;
import io.smallrye.config.ConfigMapping;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Describes the services' settings, by the names of their environment variables. */
final class SettingSurface {
  private SettingSurface() {}

  static List<ApiElement> of(BuiltProduct product) throws IOException {
    List<URL> jars = new ArrayList<>();
    for (Path jar : product.jars()) {
      jars.add(jar.toUri().toURL());
    }
    String annotation = ConfigMapping.class.descriptorString();
    try (URLClassLoader services =
        new URLClassLoader(jars.toArray(URL[]::new), SettingSurface.class.getClassLoader())) {
      return product.ownFiles(".class").entrySet().stream()
          .filter(file -> new String(file.getValue(), ISO_8859_1).contains(annotation))
          .flatMap(file -> of(load(file.getKey(), services)))
          .toList();
    }
  }

  static Stream<ApiElement> of(Class<?> mapping) {
    return MappedSetting.in(mapping).map(SettingSurface::element);
  }

  private static Class<?> load(String classFile, ClassLoader loader) {
    try {
      return Class.forName(
          classFile.replaceFirst("[.]class$", "").replace('/', '.'), false, loader);
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException("Cannot load " + classFile + "; run make build", e);
    }
  }

  private static ApiElement element(MappedSetting setting) {
    ApiElement element =
        ApiElement.named(setting.variable()).markedIf(setting.required(), Trait.REQUIRED);
    return setting.defaultValue().map(value -> element.with(Trait.DEFAULT, value)).orElse(element);
  }
}
