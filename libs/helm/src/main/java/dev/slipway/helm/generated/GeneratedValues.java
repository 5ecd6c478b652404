package dev.slipway.helm.generated;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.preview.Preview.Change;
import dev.slipway.model.preview.Preview.Impact;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Replaces the values that a chart has just generated with those that the cluster already has. They
 * are read from the live objects, so Slipway stores no such value.
 */
public final class GeneratedValues {

  /**
   * A rendered object with generated fields. Its content is changed in place.
   *
   * @param live a missing node if the cluster does not have it
   * @param had whether the cluster was given a value in a field before
   * @param renewStamps whether its checksums are to change, so that its Pods restart
   */
  public record Subject(
      ObjectNode content,
      List<GeneratedField> fields,
      JsonNode live,
      Predicate<GeneratedField> had,
      boolean renewStamps) {}

  /**
   * What could not be kept or applied in one object. Nothing here quotes a value.
   *
   * @param lost the keys of a Secret or a ConfigMap, as "password of Secret db", that have a new
   *     value since the old one is gone. It must not be written without approval.
   * @param notices a sentence for each other new value that may not fit those that are kept
   * @param leftOut a sentence for each kept value that may lack a change
   */
  public record Findings(Set<String> lost, Set<String> notices, Set<String> leftOut) {}

  /** A hash or a ciphertext that is replaced because its inputs have changed. */
  private record Rederived(Derivation from, String place, Findings findings) {}

  /** The live value for each new value that is long enough to be recognised wherever it occurs. */
  private final Map<String, String> kept = new HashMap<>();

  /** The same for every new value, however short. */
  private final Map<String, String> liveByFresh = new HashMap<>();

  private final Map<String, Derivation> derivations;
  private final Map<String, String> derived = new HashMap<>();
  private final List<Rederived> rederived = new ArrayList<>();
  private final Set<String> inPlaceOfLost = new HashSet<>();

  private GeneratedValues(Map<String, Derivation> derivations) {
    this.derivations = derivations;
  }

  /** Returns the findings of each subject, in order. */
  public static List<Findings> keep(List<Subject> subjects, Map<String, Derivation> derivations) {
    GeneratedValues values = new GeneratedValues(derivations);
    subjects.forEach(values::collect);
    List<Findings> findings = subjects.stream().map(values::fill).toList();
    for (Rederived value : values.rederived) {
      if (value.from().inputs().stream()
          .anyMatch(input -> values.inPlaceOfLost.stream().anyMatch(input::contains))) {
        value.findings().lost().add(value.place());
      }
    }
    return findings;
  }

  /** For one of {@link Findings#lost}, as a line of a held plan. */
  public static String makeAnew(String lost) {
    return "make anew the generated key " + lost;
  }

  /** The same as a notice, once it is approved. */
  public static String madeAnew(String lost) {
    return lost + " was lost, and is made anew";
  }

  /** An object's line in a diff, with its {@link Findings#leftOut}. */
  public static Change withLeftOut(
      ApplyRef object, Optional<Change> change, Collection<String> leftOut) {
    String caveat = String.join("; ", leftOut) + ", until --regenerate";
    if (change.isEmpty()) {
      return new Change(object, Impact.HELD, caveat, null);
    }
    Change rest = change.get();
    String detail = rest.detail() == null ? caveat : rest.detail() + "; " + caveat;
    return new Change(object, rest.impact(), detail, rest.diff());
  }

  /**
   * An object with its generated parts masked, so that it is the same in every rendering. The
   * inputs of a part stay: the fixed letters that touch it, a certificate's names, and what was
   * hashed or encrypted.
   */
  public static ObjectNode masked(
      ObjectNode object, List<GeneratedField> fields, Map<String, String> givenByValue) {
    if (fields.isEmpty()) {
      return object;
    }
    ObjectNode masked = object.deepCopy();
    for (GeneratedField field : fields) {
      field.fill(
          masked,
          slot -> {
            String token = field.text().value(slot);
            String names = String.join(",", Certificates.namesIn(token));
            return field.text().affix(slot).masked("*" + givenByValue.getOrDefault(token, names));
          });
    }
    return masked;
  }

  /** For each derived value, its inputs without their generated parts. */
  public static Map<String, String> given(
      Map<String, Derivation> derivations, Collection<GeneratedField> fields) {
    Map<String, String> blanks = new HashMap<>();
    GeneratedField.valuesOf(fields).forEach(value -> blanks.put(value, ""));
    Map<String, String> given = new HashMap<>();
    derivations.forEach(
        (value, from) ->
            given.put(
                value, String.join("\n", from.withInputs(input -> swap(input, blanks)).inputs())));
    return given;
  }

  /** Replaces generated texts with fixed ones, and returns the fields that are still generated. */
  public static List<GeneratedField> settle(
      ObjectNode object, List<GeneratedField> fields, Map<String, String> lasting) {
    for (GeneratedField field : fields) {
      GeneratedText text = field.text();
      field.fill(object, slot -> lasting.getOrDefault(text.value(slot), text.value(slot)));
    }
    return fields.stream().flatMap(field -> field.settled(lasting).stream()).toList();
  }

  private void collect(Subject subject) {
    for (GeneratedField declared : subject.fields()) {
      if (!declared.isStamp()) {
        GeneratedField field = declared.fittedTo(subject.live(), subject.content());
        field
            .valuesIn(subject.live(), subject.content())
            .forEach((slot, live) -> collect(field.text(), slot, live));
      }
    }
  }

  private void collect(GeneratedText text, int slot, String live) {
    String fresh = text.value(slot);
    // Prefer the shorter live copy. The longer one may still have fixed letters that the chart has
    // dropped.
    BinaryOperator<String> shortest =
        (first, next) -> next.length() == fresh.length() && first.contains(next) ? next : first;
    liveByFresh.merge(fresh, live, shortest);
    text.mark(slot).ifPresent(mark -> kept.merge(mark, live, shortest));
    AdjacentText affix = text.affix(slot);
    if (!affix.equals(AdjacentText.NONE)
        && affix.fits(live, fresh)
        && affix.valueIn(fresh).length() >= GeneratedText.MIN_UNIQUE_LENGTH) {
      kept.putIfAbsent(affix.valueIn(fresh), affix.valueIn(live));
    }
  }

  private Findings fill(Subject subject) {
    Findings findings = new Findings(new TreeSet<>(), new TreeSet<>(), new TreeSet<>());
    ObjectId id = ObjectId.of(subject.content());
    for (GeneratedField declared : subject.fields()) {
      JsonNode object =
          declared.isStamp() && subject.renewStamps() ? MissingNode.getInstance() : subject.live();
      GeneratedField field = declared.fittedTo(object, subject.content());
      GeneratedText text = field.text();
      String former = field.textIn(object, subject.content());
      Map<Integer, String> own = text.valuesIn(former);
      String place = field.pointer().last().getMatchingProperty() + " of " + id;
      field.fill(
          subject.content(),
          slot -> {
            String fresh = text.value(slot);
            String live = liveValue(text, slot, own.get(slot));
            Derivation from = derivations.get(fresh);
            if (from instanceof Derivation.Unknown) {
              findings
                  .leftOut()
                  .add(
                      place
                          + " may be encrypted, and a change to its key or its text would not be seen");
            } else if (from != null) {
              return derive(from, fresh, live, place, findings);
            }
            if (live != null) {
              if (!field.isStamp()) {
                whatLiveValueLacks(text.affix(slot), fresh, live)
                    .ifPresent(what -> findings.leftOut().add(place + " is kept, and " + what));
              }
              return live;
            }
            boolean lost =
                !field.isStamp()
                    && (former.isEmpty()
                        ? subject.had().test(declared)
                        : text.hasUnmatchedWordLike(slot, former));
            if (lost && id.isSecretOrConfigMap()) {
              findings.lost().add(place);
              inPlaceOfLost.add(fresh);
            } else if (lost) {
              findings.notices().add(madeAnew(place));
            } else if (signedByDiscardedCa(fresh)) {
              findings.notices().add(place + " is new, and not signed by the CA that is kept");
            }
            return fresh;
          });
    }
    return findings;
  }

  /** A copy of the value without fixed letters shows where those end, which lets them change. */
  private @Nullable String liveValue(GeneratedText text, int slot, @Nullable String own) {
    AdjacentText affix = text.affix(slot);
    String fresh = affix.valueIn(text.value(slot));
    String bare = kept.get(fresh);
    if (bare != null && (own == null || (bare.length() == fresh.length() && own.contains(bare)))) {
      return affix.around(bare);
    }
    return own != null ? own : text.mark(slot).map(kept::get).orElse(null);
  }

  private String derive(
      Derivation from, String fresh, @Nullable String live, String place, Findings findings) {
    Derivation current = from.withInputs(input -> swap(input, liveByFresh));
    if (live != null && current.gives(live)) {
      return live;
    }
    if (live != null) {
      rederived.add(new Rederived(current, place, findings));
    }
    return derived.computeIfAbsent(fresh, current::inPlaceOf);
  }

  private static Optional<String> whatLiveValueLacks(
      AdjacentText affix, String fresh, String live) {
    if (Certificates.in(live).isPresent()
        && !Certificates.namesIn(live).containsAll(Certificates.namesIn(fresh))) {
      return Optional.of("lacks a name that the chart now asks for");
    }
    return affix.fits(live, fresh)
        ? Optional.empty()
        : Optional.of("does not have the form that the chart now gives it");
  }

  /**
   * Replaces the whole text, or else those parts that are long enough to be unique, longest first.
   */
  private static String swap(String text, Map<String, String> replacements) {
    String whole = replacements.get(text);
    return whole != null
        ? whole
        : replacements.entrySet().stream()
            .filter(pair -> pair.getKey().length() >= GeneratedText.MIN_UNIQUE_LENGTH)
            .sorted(Comparator.comparingInt(pair -> -pair.getKey().length()))
            .reduce(
                text,
                (rest, pair) -> rest.replace(pair.getKey(), pair.getValue()),
                (first, last) -> last);
  }

  private boolean signedByDiscardedCa(String token) {
    X509Certificate certificate = Certificates.in(token).orElse(null);
    return certificate != null
        && kept.entrySet().stream()
            .filter(pair -> !pair.getKey().equals(pair.getValue()))
            .flatMap(pair -> Certificates.in(pair.getKey()).stream())
            .map(X509Certificate::getSubjectX500Principal)
            .anyMatch(certificate.getIssuerX500Principal()::equals);
  }
}
