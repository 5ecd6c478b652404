package dev.slipway.compatibility.surface;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Compiles two versions of a type named A. */
class JavaApiTest {
  @TempDir private Path scratch;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          public class A {} | class A {} | A: is removed
          public class A {} | public final class A {} | A: is no longer overridable
          public class A implements Cloneable {} | public class A {} | A > extends Cloneable: is removed
          public record A(int a) {} | public record A(int a, int b) {} | A > new(int): is removed
          public enum A { B, C } | public enum A { B } | A > C: is removed
          public interface A { void f(int a); } | public interface A {} | A > f(int): is removed
          public interface A {} | public interface A { void f(); } | A > f(): is new, and required
          public interface A { int f(); } | public interface A { long f(); } | A > f(): was is=int, and is now is=long
          public interface A { Class<A> f(); } | public interface A { Class<?> f(); } | A > f(): was is=Class<A>, and is now is=Class<?>
          public interface A { void f(); } | public interface A { void f() throws Exception; } | A > f(): is newly throws=Exception
          public interface A { int B = 1; } | public interface A { int B = 2; } | A > B: was is=int 1, and is now is=int 2
          public class A { public A() {} } | public class A { protected A() {} } | A > new(): is newly protected
          """)
  void catchesABreak(String released, String current, String expected) throws IOException {
    assertThat(Planted.breaks(compile(released), compile(current))).containsExactly(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          public record A(int a) {} | public record A(int a, int b) { public A(int a) { this(a, 0); } }
          public enum A { B } | public enum A { B, C }
          public interface A {} | public interface A { default void f() {} }
          public class A { void f() {} } | public class A { public void g() {} }
          public interface A { void f(); } | public interface A extends B {} interface B { void f(); }
          """)
  void letsAnAdditionThrough(String released, String current) throws IOException {
    assertThat(Planted.breaks(compile(released), compile(current))).isEmpty();
  }

  private Stream<Element> compile(String source) throws IOException {
    Path folder = Files.createTempDirectory(scratch, "version");
    String file = Files.writeString(folder.resolve("A.java"), source).toString();
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-proc:none", "-classpath", folder.toString(), file))
        .isZero();
    try (URLClassLoader loader = new URLClassLoader(new URL[] {folder.toUri().toURL()})) {
      return JavaApi.of(Stream.of(JavaApi.load("A.class", loader))).toList().stream();
    }
  }
}
