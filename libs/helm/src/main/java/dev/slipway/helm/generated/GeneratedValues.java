package dev.slipway.helm.generated;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.kube.api.ObjectId;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Puts the values that a cluster already has in place of those that a chart has just made up. It
 * goes by the live objects alone, so no such value is stored anywhere else.
 */
public final class GeneratedValues {

  /**
   * A rendered object with generated fields. Its content is changed in place.
   *
   * @param live a missing node if the cluster does not have it
   * @param hadThem whether the cluster was given these very fields before
   * @param renewStamps whether its checksums are to change, so that its Pods restart
   */
  public record Subject(
      ObjectNode content,
      List<GeneratedField> fields,
      JsonNode live,
      boolean hadThem,
      boolean renewStamps) {}

  /** Each new value that is telling, and the live one that stands for it wherever it occurs. */
  private final Map<String, String> kept = new HashMap<>();

  private final Map<String, String> passwordsByHash;
  private final Set<String> notices = new TreeSet<>();

  private GeneratedValues(Map<String, String> passwordsByHash) {
    this.passwordsByHash = passwordsByHash;
  }

  /** Returns a sentence for each value that may not fit the others, and quotes none. */
  public static List<String> keep(List<Subject> subjects, Map<String, String> passwordsByHash) {
    GeneratedValues values = new GeneratedValues(passwordsByHash);
    subjects.forEach(values::collect);
    subjects.forEach(values::fill);
    return List.copyOf(values.notices);
  }

  /**
   * An object with its generated parts blanked, so that it is the same in every rendering. What
   * decides a part stays: the names of a certificate, and a password that was given for a hash.
   */
  public static ObjectNode masked(
      ObjectNode object, List<GeneratedField> fields, Map<String, String> givenByHash) {
    if (fields.isEmpty()) {
      return object;
    }
    ObjectNode masked = object.deepCopy();
    for (GeneratedField field : fields) {
      field.fill(
          masked,
          hole -> {
            String token = field.text().value(hole);
            return "*"
                + givenByHash.getOrDefault(token, String.join(",", Certificates.namesIn(token)));
          });
    }
    return masked;
  }

  /** Those of the hashes whose password the chart did not make up. */
  public static Map<String, String> given(
      Map<String, String> passwordsByHash, Collection<GeneratedField> fields) {
    Map<String, String> given = new HashMap<>(passwordsByHash);
    fields.forEach(field -> given.values().removeAll(field.text().values()));
    return given;
  }

  /** Replaces generated texts for good, and returns the fields that are still generated. */
  public static List<GeneratedField> settle(
      ObjectNode object, List<GeneratedField> fields, Map<String, String> lasting) {
    for (GeneratedField field : fields) {
      GeneratedText text = field.text();
      field.fill(object, hole -> lasting.getOrDefault(text.value(hole), text.value(hole)));
    }
    return fields.stream().flatMap(field -> field.settled(lasting).stream()).toList();
  }

  private void collect(Subject subject) {
    for (GeneratedField declared : subject.fields()) {
      if (!declared.isStamp()) {
        GeneratedField field = declared.fittedTo(subject.live(), subject.content());
        field
            .valuesIn(subject.live(), subject.content())
            .forEach(
                (hole, live) ->
                    field.text().mark(hole).ifPresent(mark -> kept.putIfAbsent(mark, live)));
      }
    }
  }

  private void fill(Subject subject) {
    for (GeneratedField declared : subject.fields()) {
      JsonNode object =
          declared.isStamp() && subject.renewStamps() ? MissingNode.getInstance() : subject.live();
      GeneratedField field = declared.fittedTo(object, subject.content());
      GeneratedText text = field.text();
      String former = field.textIn(object, subject.content());
      Map<Integer, String> live = text.valuesIn(former);
      String place =
          field.pointer().last().getMatchingProperty() + " of " + ObjectId.of(subject.content());
      field.fill(
          subject.content(),
          hole ->
              choose(
                  text.value(hole),
                  live.containsKey(hole)
                      ? live.get(hole)
                      : text.mark(hole).map(kept::get).orElse(null),
                  place,
                  !field.isStamp()
                      && (former.isEmpty()
                          ? subject.hadThem()
                          : text.leavesOutOneLike(hole, former))));
    }
  }

  private String choose(String fresh, @Nullable String live, String place, boolean lost) {
    String password = passwordsByHash.get(fresh);
    if (password != null) {
      String current = kept.getOrDefault(password, password);
      return live != null && PasswordHashes.fits(live, current)
          ? live
          : PasswordHashes.hash(current);
    }
    if (live != null) {
      if (Certificates.in(live).isPresent()
          && !Certificates.namesIn(live).containsAll(Certificates.namesIn(fresh))) {
        notices.add(place + " is kept, and lacks a name that the chart now asks for");
      }
      return live;
    }
    if (lost) {
      notices.add(place + " was lost, and is made anew");
    } else if (hasAnotherIssuer(fresh)) {
      notices.add(place + " is new, and not signed by the CA that is kept");
    }
    return fresh;
  }

  private boolean hasAnotherIssuer(String token) {
    return Certificates.in(token)
        .filter(
            certificate ->
                kept.entrySet().stream()
                    .filter(pair -> !pair.getKey().equals(pair.getValue()))
                    .flatMap(pair -> Certificates.in(pair.getKey()).stream())
                    .anyMatch(
                        issuer ->
                            issuer
                                .getSubjectX500Principal()
                                .equals(certificate.getIssuerX500Principal())))
        .isPresent();
  }
}
