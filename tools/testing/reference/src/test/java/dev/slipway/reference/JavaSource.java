package dev.slipway.reference;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/** A source file of the model, a library or a service, with its classes and its Javadoc. */
final class JavaSource {
  private static final Pattern PATH =
      Pattern.compile("(shared-model|(?:libs|services)/[^/]+)/src/main/java/(.+)\\.java");

  private final Path file;
  private final String module;
  private final String className;
  private final Map<String, String> javadocs = new HashMap<>();

  private JavaSource(MatchResult path) {
    file = Path.of(path.group());
    module = path.group(1);
    className = path.group(2).replace('/', '.');
  }

  static Stream<JavaSource> containing(String text) {
    return Checkout.THIS.files().stream()
        .map(file -> PATH.matcher(file.toString()))
        .filter(Matcher::matches)
        .map(JavaSource::new)
        .filter(source -> Checkout.THIS.read(source.file).contains(text));
  }

  /** Its module's folder, such as {@code services/gateway}. */
  String module() {
    return module;
  }

  /** The top-level class, and those nested in it. */
  Stream<Class<?>> classes() {
    try {
      return withNested(Class.forName(className, false, JavaSource.class.getClassLoader()));
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException(
          className + " is not on the class path of tools/testing/reference", e);
    }
  }

  /** The first paragraph; those that follow are for Slipway's developers. Empty if it has none. */
  String javadoc(Class<?> type) {
    return javadoc(type, "");
  }

  /** The same for a method or a constant. */
  String javadoc(Class<?> type, String member) {
    if (javadocs.isEmpty()) {
      parse();
    }
    return javadocs
        .getOrDefault(type.getSimpleName() + "#" + member, "")
        .split("<p>|\n\\s*@", -1)[0]
        .replaceAll("\\s+", " ")
        .replaceAll("\\{@(?:code|link) ((?:[^{}]|\\{[^{}]*})*)}", "`$1`")
        .replaceAll("</?code>", "`")
        .strip();
  }

  private static Stream<Class<?>> withNested(Class<?> type) {
    return Stream.concat(
        Stream.of(type), Stream.of(type.getDeclaredClasses()).flatMap(JavaSource::withNested));
  }

  private void parse() {
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    try (StandardJavaFileManager files = compiler.getStandardFileManager(null, null, UTF_8)) {
      JavacTask task =
          (JavacTask)
              compiler.getTask(
                  null,
                  files,
                  null,
                  List.of("-proc:none"),
                  null,
                  files.getJavaFileObjects(Checkout.THIS.root().resolve(file)));
      for (CompilationUnitTree unit : task.parse()) {
        new JavadocCollector(Trees.instance(task)).scan(unit, "");
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Each visit is given the simple name of the class around it. */
  private final class JavadocCollector extends TreePathScanner<Void, String> {
    private final Trees trees;

    JavadocCollector(Trees trees) {
      this.trees = trees;
    }

    @Override
    public Void visitClass(ClassTree type, String outer) {
      keep(type.getSimpleName() + "#");
      return super.visitClass(type, type.getSimpleName().toString());
    }

    @Override
    public Void visitMethod(MethodTree method, String type) {
      keep(type + "#" + method.getName());
      return null;
    }

    @Override
    public Void visitVariable(VariableTree field, String type) {
      keep(type + "#" + field.getName());
      return null;
    }

    private void keep(String name) {
      Optional.ofNullable(trees.getDocComment(getCurrentPath()))
          .ifPresent(text -> javadocs.put(name, text));
    }
  }
}
