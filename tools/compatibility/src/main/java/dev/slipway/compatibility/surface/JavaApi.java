package dev.slipway.compatibility.surface;

import static java.util.stream.Collectors.joining;

import dev.slipway.model.Json;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Describes what other programs can use of Java classes. */
final class JavaApi {
  private static final Pattern FAMILIAR_PACKAGES =
      Pattern.compile("\\b(java\\.(lang|util|time)|dev\\.slipway\\.model)\\.");

  /** Every class has these, whether it declares them or not. */
  private static final Set<String> OF_OBJECT = Set.of("equals(Object)", "hashCode()", "toString()");

  private JavaApi() {}

  static Stream<Element> of(Stream<Class<?>> classes) {
    return classes.filter(JavaApi::isReachable).map(JavaApi::describe);
  }

  static Class<?> load(String classFile, ClassLoader loader) {
    try {
      return Class.forName(
          classFile.replaceFirst("\\.class$", "").replace('/', '.'), false, loader);
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException("Cannot load " + classFile + "; run make build", e);
    }
  }

  private static boolean isReachable(Class<?> type) {
    Class<?> outer = type.getEnclosingClass();
    return isVisible(type.getModifiers()) && (outer == null || isReachable(outer));
  }

  private static boolean isVisible(int modifiers) {
    return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
  }

  private static Element describe(Class<?> type) {
    String variables =
        Stream.of(type.getTypeParameters())
            .map(variable -> variable.getName() + " extends " + names(variable.getBounds()))
            .collect(joining(", "));
    return Element.named(name(type))
        .with(Trait.IS, sortOf(type) + (variables.isEmpty() ? "" : "<" + variables + ">"))
        .markedIf(isOpen(type), Trait.OVERRIDABLE)
        .markedIf(
            !type.isInterface() && !type.isEnum() && Modifier.isAbstract(type.getModifiers()),
            Trait.ABSTRACT)
        .holding(supertypes(type).map(parent -> Element.named("extends " + name(parent))))
        .holding(members(type, Class::getFields, Class::getDeclaredFields).map(JavaApi::field))
        .holding(
            members(type, Class::getConstructors, Class::getDeclaredConstructors)
                .map(constructor -> callable("new", constructor)))
        .holding(
            members(type, Class::getMethods, Class::getDeclaredMethods)
                .map(method -> method(type, method))
                .filter(method -> !OF_OBJECT.contains(method.name())));
  }

  private static String sortOf(Class<?> type) {
    if (type.isInterface()) {
      return type.isAnnotation() ? "annotation" : "interface";
    }
    if (type.isEnum()) {
      return "enum";
    }
    return type.isRecord() ? "record" : "class";
  }

  private static boolean isOpen(Class<?> type) {
    return !Modifier.isFinal(type.getModifiers()) && !type.isSealed() && !type.isEnum();
  }

  private static Stream<Type> supertypes(Class<?> type) {
    Stream<Type> direct =
        Stream.concat(
            Stream.ofNullable(type.getGenericSuperclass()), Stream.of(type.getGenericInterfaces()));
    Stream<Type> inherited =
        Stream.<Class<?>>concat(
                Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()))
            .filter(parent -> !isOfJava(parent))
            .flatMap(JavaApi::supertypes);
    return Stream.concat(direct, inherited)
        .filter(parent -> !name(parent).matches("Object|Record|Enum<.*"));
  }

  /** Inherited ones count, so that a member may move up to a supertype. */
  private static <M extends Member> Stream<M> members(
      Class<?> type, Function<Class<?>, M[]> inherited, Function<Class<?>, M[]> declared) {
    return Stream.concat(Stream.of(declared.apply(type)), Stream.of(inherited.apply(type)))
        .filter(member -> isVisible(member.getModifiers()) && !member.isSynthetic())
        .filter(member -> !isOfJava(member.getDeclaringClass()));
  }

  // What the JDK contributes differs from one JDK to the next.
  private static boolean isOfJava(Class<?> type) {
    return type.getName().startsWith("java.");
  }

  private static Element field(Field field) {
    if (field.isEnumConstant()) {
      return Element.named(field.getName());
    }
    return member(field.getName(), field)
        .with(Trait.IS, name(field.getGenericType()) + constantValue(field));
  }

  /** A compiler copies such values into the programs that use them. */
  private static String constantValue(Field field) {
    int constant = Modifier.PUBLIC | Modifier.STATIC | Modifier.FINAL;
    if ((field.getModifiers() & constant) != constant
        || !(field.getType().isPrimitive() || field.getType() == String.class)) {
      return "";
    }
    try {
      return " " + Json.text(field.get(null));
    } catch (IllegalAccessException e) {
      throw new IllegalStateException("Cannot read " + field, e);
    }
  }

  private static Element method(Class<?> owner, Method method) {
    int modifiers = method.getModifiers();
    boolean overridable =
        isOpen(owner) && !Modifier.isStatic(modifiers) && !Modifier.isFinal(modifiers);
    return callable(method.getName(), method)
        .with(Trait.IS, name(method.getGenericReturnType()))
        .markedIf(overridable, Trait.OVERRIDABLE)
        .markedIf(
            overridable && Modifier.isAbstract(modifiers) && method.getDefaultValue() == null,
            Trait.REQUIRED)
        .markedIf(
            method.getAnnotatedReturnType().isAnnotationPresent(Nullable.class), Trait.NULLABLE);
  }

  private static Element callable(String name, Executable callable) {
    Element element =
        member(name + "(" + names(callable.getGenericParameterTypes()) + ")", callable);
    String thrown = names(callable.getGenericExceptionTypes());
    return thrown.isEmpty() ? element : element.with(Trait.THROWS, thrown);
  }

  private static Element member(String name, Member member) {
    return Element.named(name)
        .markedIf(Modifier.isStatic(member.getModifiers()), Trait.STATIC)
        .markedIf(Modifier.isProtected(member.getModifiers()), Trait.PROTECTED);
  }

  private static String names(Type[] types) {
    return Stream.of(types).map(JavaApi::name).collect(joining(", "));
  }

  private static String name(Type type) {
    return FAMILIAR_PACKAGES.matcher(type.getTypeName()).replaceAll("");
  }
}
