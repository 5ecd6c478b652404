package dev.slipway.helm.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Json;
import dev.slipway.process.Program;
import java.util.Base64;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Makes helm's error output fit for a status: one bounded line, without the secrets that helm was
 * given.
 */
public final class Redaction {

  private static final int SHORTEST_WITHIN_A_WORD = 6;

  /**
   * Where Helm passes on why the cluster refused a Secret. A policy may quote its values, and those
   * that the chart made up are not known here.
   */
  private static final Pattern REFUSED_SECRET =
      Pattern.compile(
          "(Kind=Secret\\b|kind Secret\\b|\\bsecrets \"[^\"]*\"|Secret \"[^\"]*\" is invalid)"
              + "(?! (is forbidden: User |not found|already exists))");

  /** A chart may encode a secret together with other text. */
  private static final Pattern ENCODED =
      Pattern.compile(
          "(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{10,}+={1,2}(?![\\w\"'=])|[A-Za-z0-9+]{32,}+=*");

  private final Set<String> forms = new HashSet<>();

  /** Hides these texts, also where they are quoted, in base64, or cut into lines. */
  public Redaction(Collection<String> secrets) {
    for (String secret : secrets) {
      String quoted = Json.text(secret);
      forms.add(quoted.substring(1, quoted.length() - 1));
      forms.add(Base64.getEncoder().encodeToString(secret.getBytes(UTF_8)));
      secret.lines().map(String::strip).forEach(forms::add);
    }
    forms.remove("");
  }

  /** Every text and number in a tree. */
  public static Set<String> scalarsOf(JsonNode tree) {
    if (tree.isContainerNode()) {
      return tree.valueStream().flatMap(child -> scalarsOf(child).stream()).collect(toSet());
    }
    return tree.isTextual() || tree.isNumber() ? Set.of(tree.asText()) : Set.of();
  }

  /** The error among helm's warnings. It is cut last, so that no half of a secret is left. */
  public String errorIn(String output) {
    // A warning before the error may name a Secret too.
    String clean = masked(output.substring(output.indexOf("\nError: ") + 1));
    Matcher secret = REFUSED_SECRET.matcher(clean);
    return Program.errorIn(
        secret.find()
            ? clean.substring(0, secret.end())
                + (clean.contains("field is immutable") ? " (a field is immutable)" : "")
                + "; the rest is withheld, since it may quote the Secret"
            : clean);
  }

  /** Whether a text has one of the secrets in it. */
  public boolean isIn(String text) {
    return !placesIn(text).isEmpty();
  }

  /** Masks the secrets. All matches are found before any is replaced, since secrets may overlap. */
  public String masked(String text) {
    BitSet hidden = placesIn(text);
    ENCODED.matcher(text).results().forEach(found -> hidden.set(found.start(), found.end()));
    return without(text, hidden);
  }

  /** Like {@link #masked}, but leaves other text that looks encoded, such as an image's digest. */
  public String maskedExactly(String text) {
    return without(text, placesIn(text));
  }

  private static String without(String text, BitSet hidden) {
    StringBuilder shown = new StringBuilder();
    int at = 0;
    for (int start = hidden.nextSetBit(0); start >= 0; start = hidden.nextSetBit(at)) {
      shown.append(text, at, start).append("***");
      at = hidden.nextClearBit(start);
    }
    return shown.append(text, at, text.length()).toString();
  }

  private BitSet placesIn(String text) {
    BitSet places = new BitSet();
    for (String form : forms) {
      String pattern =
          form.length() < SHORTEST_WITHIN_A_WORD
              ? "(?<!\\p{Alnum})" + Pattern.quote(form) + "(?!\\p{Alnum})"
              : Pattern.quote(form);
      Pattern.compile(pattern, Pattern.CASE_INSENSITIVE)
          .matcher(text)
          .results()
          .forEach(found -> places.set(found.start(), found.end()));
    }
    return places;
  }
}
