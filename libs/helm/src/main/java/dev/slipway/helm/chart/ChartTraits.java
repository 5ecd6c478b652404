package dev.slipway.helm.chart;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a chart's templates may depend on besides their values, found by searching their text. A
 * false positive costs only another run of helm.
 *
 * @param apis the words that may name an API group, or a kind in one
 * @param literals the quoted strings of a chart that encrypts, which may be its keys
 * @param hooks whether it may have hooks
 */
public record ChartTraits(
    Set<Trait> traits, Set<String> apis, Set<String> literals, boolean hooks) {
  private static final Pattern LITERAL = Pattern.compile("([\"`])([^\"`\\n]*+)\\1");
  private static final Pattern NO_TEMPLATE =
      Pattern.compile("(.*/)?(crds/.*(?<!\\.tpl)|[^/]*\\.md|NOTES\\.txt)");
  private static final Pattern API = Pattern.compile("([a-z0-9.-]++)(/v\\w+/[A-Z]\\w*)?");

  /** Something that a template may use. */
  public enum Trait {
    RANDOM(
        "rand(Alpha|AlphaNum|Ascii|Numeric|Bytes|Int)|shuffle|uuidv4|bcrypt|htpasswd|encryptAES"
            + "|gen(PrivateKey|(CA|SelfSignedCert|SignedCert)(WithKey)?)"),
    /** Randomness with so few outcomes that two renderings may be equal, or begin alike. */
    SMALL_RANDOM("randInt|randNumeric|randAscii|shuffle"),
    ENCRYPTS("encryptAES"),
    CLOCK("now|ago"),
    APIS("APIVersions"),
    INSTALL_OR_UPGRADE("IsInstall|IsUpgrade|Revision"),
    FILES("Files");

    private final Pattern words;

    Trait(String words) {
      this.words = Pattern.compile("\\b(" + words + ")\\b");
    }
  }

  /**
   * Reads a chart.
   *
   * @param values they count too, since a chart may run them as templates
   * @throws IllegalArgumentException if the chart cannot be read, or must not be given to helm
   */
  public static ChartTraits of(Path chart, List<String> values) {
    List<String> texts = new ArrayList<>(values);
    ChartFiles.all(chart, name -> isSchema(name) || mayBeTemplate(name))
        .forEach(
            (name, content) -> {
              if (isSchema(name)) {
                ValuesSchema.requireSelfContained(name, content);
              } else {
                texts.add(new String(content, ISO_8859_1));
              }
            });
    String actions = texts.stream().map(ChartTraits::actionsIn).collect(joining("\n"));
    Set<Trait> traits =
        Stream.of(Trait.values())
            .filter(trait -> trait.words.matcher(actions).find())
            .collect(toSet());
    Set<String> apis =
        texts.stream()
            .filter(text -> traits.contains(Trait.APIS))
            .flatMap(text -> API.matcher(text).results())
            .filter(word -> word.group(1).contains("."))
            .flatMap(word -> Stream.of(word.group(1), word.group()))
            .collect(toSet());
    Set<String> literals =
        traits.contains(Trait.ENCRYPTS)
            ? LITERAL.matcher(actions).results().map(quoted -> quoted.group(2)).collect(toSet())
            : Set.of();
    return new ChartTraits(
        traits, apis, literals, texts.stream().anyMatch(text -> text.contains("helm.sh/hook")));
  }

  public boolean has(Trait trait) {
    return traits.contains(trait);
  }

  /** Whether two renderings from the same input may differ. */
  public boolean generates() {
    return has(Trait.RANDOM) || has(Trait.CLOCK);
  }

  @Override
  public String toString() {
    return traits.toString();
  }

  private static boolean isSchema(String name) {
    return name.matches("(.*charts/[^/]+/)?values\\.schema\\.json");
  }

  private static boolean mayBeTemplate(String name) {
    return (name.contains("templates/") && !name.endsWith("NOTES.txt"))
        || !NO_TEMPLATE.matcher(name).matches();
  }

  /** The text between double braces, without comments. */
  private static String actionsIn(String text) {
    StringBuilder actions = new StringBuilder();
    for (int start = text.indexOf("{{"); start >= 0; start = text.indexOf("{{", start + 2)) {
      int end = text.indexOf("}}", start);
      if (end < 0) {
        break;
      }
      if (!text.startsWith("{{/*", start) && !text.startsWith("{{- /*", start)) {
        actions.append(text, start, end).append('\n');
      }
      start = end;
    }
    return actions.toString();
  }
}
