package dev.slipway.helm.render;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.helm.generated.Derivation;
import dev.slipway.helm.generated.GeneratedField;
import dev.slipway.helm.generated.GeneratedValues;
import dev.slipway.kube.api.ObjectId;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The objects of one rendering, with the fields that other renderings have shown to be generated.
 */
record TrialRendering(List<RenderedObject> objects, Map<String, Derivation> derivations) {

  /** Finds the inputs of the hashes and ciphertexts among some generated fields. */
  interface Explainer {
    Map<String, Derivation> explain(List<RenderedObject> objects, List<GeneratedField> fields);
  }

  static TrialRendering of(
      List<RenderedObject> objects, List<List<RenderedObject>> others, Explainer explainer) {
    List<List<Optional<RenderedObject>>> counterparts =
        others.stream().map(other -> counterparts(objects, other)).toList();
    return withFields(
        objects,
        index ->
            GeneratedField.between(
                objects.get(index).content(),
                counterparts.stream()
                    .flatMap(other -> other.get(index).stream())
                    .map(RenderedObject::content)
                    .toList()),
        explainer);
  }

  /** The same fields in another run's objects. */
  TrialRendering movedTo(List<RenderedObject> others, Explainer explainer) {
    List<Optional<RenderedObject>> counterparts = counterparts(others, objects);
    return withFields(
        others,
        index ->
            counterparts
                .get(index)
                .map(counterpart -> fieldsIn(others.get(index).content(), counterpart))
                .orElse(List.of()),
        explainer);
  }

  /** Another run's objects, with this one's generated values put into them. */
  TrialRendering givenTo(List<RenderedObject> others, Explainer explainer) {
    TrialRendering moved = movedTo(others, explainer);
    List<Optional<RenderedObject>> counterparts = counterparts(others, objects);
    List<GeneratedValues.Subject> subjects = new ArrayList<>();
    for (int index = 0; index < others.size(); index++) {
      RenderedObject object = moved.objects.get(index);
      RenderedObject counterpart = counterparts.get(index).orElse(null);
      if (counterpart != null) {
        subjects.add(
            new GeneratedValues.Subject(
                object.content(),
                object.generated(),
                counterpart.content(),
                field -> false,
                false));
      }
    }
    GeneratedValues.keep(subjects, moved.derivations);
    return movedTo(others, explainer);
  }

  /**
   * Takes the stable forms from a rendering that differs only in what it looked up of the release's
   * own objects.
   */
  TrialRendering withStableOf(TrialRendering other) {
    Iterator<Optional<RenderedObject>> counterparts =
        counterparts(objects, other.objects).iterator();
    List<RenderedObject> same = new ArrayList<>();
    for (RenderedObject object : objects) {
      same.add(object.withStable(counterparts.next().orElse(object).stable()));
    }
    return new TrialRendering(same, derivations);
  }

  /** Adds the generated fields that another sampling of the same objects has found. */
  TrialRendering plus(TrialRendering other, Explainer explainer) {
    return withFields(
        objects,
        index -> {
          Map<JsonPointer, GeneratedField> fields = new LinkedHashMap<>();
          Stream.of(this, other)
              .flatMap(sample -> sample.objects.get(index).generated().stream())
              .forEach(field -> fields.putIfAbsent(field.pointer(), field));
          return List.copyOf(fields.values());
        },
        explainer);
  }

  boolean hasAffix() {
    return objects.stream()
        .flatMap(object -> object.generated().stream())
        .anyMatch(GeneratedField::hasAffix);
  }

  List<ObjectNode> stable() {
    return objects.stream().map(RenderedObject::stable).toList();
  }

  @Override
  public String toString() {
    return "TrialRendering";
  }

  private static List<GeneratedField> fieldsIn(ObjectNode object, RenderedObject counterpart) {
    return counterpart.generated().stream()
        .flatMap(field -> field.movedTo(counterpart.content(), object).stream())
        .toList();
  }

  private static TrialRendering withFields(
      List<RenderedObject> objects,
      IntFunction<List<GeneratedField>> fieldsOf,
      Explainer explainer) {
    List<List<GeneratedField>> fields =
        IntStream.range(0, objects.size()).mapToObj(fieldsOf).toList();
    List<GeneratedField> all = fields.stream().flatMap(List::stream).toList();
    Map<String, Derivation> derivations = explainer.explain(objects, all);
    Map<String, String> givenByValue = GeneratedValues.given(derivations, all);
    List<RenderedObject> marked = new ArrayList<>();
    for (int index = 0; index < objects.size(); index++) {
      RenderedObject object = objects.get(index);
      ObjectNode stable = GeneratedValues.masked(object.content(), fields.get(index), givenByValue);
      marked.add(object.withStable(stable).withGenerated(fields.get(index)));
    }
    return new TrialRendering(marked, derivations);
  }

  /**
   * For each object, its counterpart in another rendering: by name, or else by its position in its
   * template.
   */
  private static List<Optional<RenderedObject>> counterparts(
      List<RenderedObject> run, List<RenderedObject> otherRun) {
    Map<ObjectId, RenderedObject> byId = new HashMap<>();
    otherRun.forEach(other -> byId.put(ObjectId.of(other.content()), other));
    Set<ObjectId> ids = run.stream().map(object -> ObjectId.of(object.content())).collect(toSet());
    Map<List<String>, Deque<RenderedObject>> renamed =
        otherRun.stream()
            .filter(other -> !ids.contains(ObjectId.of(other.content())))
            .collect(groupingBy(TrialRendering::place, toCollection(ArrayDeque::new)));
    List<Optional<RenderedObject>> counterparts = new ArrayList<>();
    for (RenderedObject object : run) {
      counterparts.add(
          Optional.ofNullable(byId.get(ObjectId.of(object.content())))
              .or(() -> Optional.ofNullable(renamed.get(place(object))).map(Deque::poll)));
    }
    return counterparts;
  }

  private static List<String> place(RenderedObject object) {
    return List.of(object.origin(), object.content().path("kind").asText());
  }
}
