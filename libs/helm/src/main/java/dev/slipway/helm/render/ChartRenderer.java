package dev.slipway.helm.render;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.helm.chart.ChartFiles;
import dev.slipway.helm.chart.ChartTraits;
import dev.slipway.helm.chart.ChartTraits.Trait;
import dev.slipway.helm.generated.Ciphertexts;
import dev.slipway.helm.generated.Derivation;
import dev.slipway.helm.generated.GeneratedField;
import dev.slipway.helm.generated.PasswordHashes;
import dev.slipway.helm.run.Redaction;
import dev.slipway.kube.api.KubeApi;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.fields.FieldPointers;
import dev.slipway.kube.fields.SecretValues;
import dev.slipway.model.Digests;
import dev.slipway.model.yaml.Document;
import dev.slipway.model.yaml.Documents;
import dev.slipway.process.Program;
import dev.slipway.process.Threads;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Renders a chart for a cluster, and finds its generated values by rendering it more than once.
 *
 * <p>The digest comes from renderings as an install, with the chart's own objects hidden from
 * {@code lookup}. Those are the same before and after an apply, so the chart's output never changes
 * its digest.
 */
public final class ChartRenderer {
  private static final Predicate<JsonNode> NONE = JsonNode::isMissingNode;
  private static final Pattern ABOUT_SECRETS = Pattern.compile("(?i)passw|credential|secret");
  private static final int MAX_TRIES = 5;
  private static final int SAMPLES_FOR_SMALL_RANDOM = 4;

  /** The chance that this many samples begin with the same random digit is one in ten billion. */
  private static final int SAMPLES_FOR_AFFIX = 10;

  private final ChartRelease release;
  private final ChartTraits traits;
  private final Lookups lookups;
  private final HelmTemplate helm;
  private final Capabilities served;

  /**
   * The kinds that count as served because the chart defines or uses them. They will be served once
   * it is applied, and that must not change the rendering.
   */
  private final List<String> assumed = new ArrayList<>();

  /** False once the chart is seen to encrypt a generated value that appears nowhere else. */
  private boolean decrypts = true;

  private ChartRenderer(ChartRelease release, ChartTraits traits, KubeApi api, HelmTemplate helm) {
    this.release = release;
    this.traits = traits;
    this.lookups = helm.lookups();
    this.helm = helm;
    this.served = Capabilities.of(api, traits);
  }

  /**
   * Blocks until helm has run as often as is needed.
   *
   * @param api has the rights that {@code lookup} is to have
   * @param secrets texts to keep out of errors
   * @throws RenderFailure if helm refuses the chart
   * @throws IllegalArgumentException if the chart or its output cannot be read
   * @throws ApiFailure if the cluster does not answer
   */
  public static RenderedChart render(
      Program helm,
      Path workFolder,
      Path chart,
      ChartRelease release,
      KubeApi api,
      Set<String> secrets) {
    List<String> values = new ArrayList<>(release.valuesFiles().values());
    values.addAll(Redaction.scalarsOf(release.values()));
    HelmTemplate run =
        new HelmTemplate(helm, workFolder, chart, release, new Lookups(api), secrets);
    return new ChartRenderer(release, ChartTraits.of(chart, values), api, run).render();
  }

  private RenderedChart render() {
    HelmTemplate.Output first;
    boolean onlyAsUpgrade = false;
    try {
      first = run(false, NONE, false);
    } catch (RenderFailure asInstall) {
      if (!traits.has(Trait.INSTALL_OR_UPGRADE) || !release.upgrades().test("")) {
        throw asInstall;
      }
      onlyAsUpgrade = true;
      first = run(true, NONE, false);
    }
    List<RenderedObject> crds = first.crds();
    String before = served.with(assumed).digestFor(traits);
    assumed.addAll(Capabilities.definedBy(crds.stream().map(RenderedObject::content).toList()));
    if (!served.with(assumed).digestFor(traits).equals(before)) {
      first = run(onlyAsUpgrade, NONE, false);
    }

    Predicate<JsonNode> own = release.owns().or(declaredIn(first, release.namespace()));
    boolean foundOwn = !onlyAsUpgrade && lookups.found().anyMatch(own);
    Predicate<JsonNode> hidden = onlyAsUpgrade ? NONE : own;
    TrialRendering base =
        renderSamples(
            foundOwn ? run(false, hidden, false).objects() : first.objects(),
            onlyAsUpgrade,
            hidden);
    String digest =
        Digests.of(List.of(base.stable(), crds.stream().map(RenderedObject::content).toList()));
    ClusterInputs inputs =
        new ClusterInputs(traits, List.copyOf(assumed), served.with(assumed), own, lookups);

    boolean upgrade = release.upgrades().test(digest);
    TrialRendering real = base;
    if (upgrade && !onlyAsUpgrade && traits.has(Trait.INSTALL_OR_UPGRADE)) {
      real = asUpgrade(base);
    } else if (foundOwn) {
      real = base.movedTo(first.objects(), this::explain).withStableOf(base);
    }
    if (release.regenerate()) {
      real = base.givenTo(real.objects(), this::explain).withStableOf(real);
    }
    return new RenderedChart(
        crds,
        withSkippedObjects(real, base),
        digest,
        upgrade,
        real.derivations(),
        lookups.secrets(),
        inputs);
  }

  private HelmTemplate.Output run(boolean upgrade, Predicate<JsonNode> hidden, boolean shifted) {
    for (int tries = 0; tries < MAX_TRIES; tries++) {
      HelmTemplate.Output output = helm.run(served.with(assumed), upgrade, hidden, shifted);
      if (output.unknownKinds().isEmpty()) {
        return output;
      }
      assumed.addAll(output.unknownKinds());
    }
    throw new RenderFailure(
        "it keeps using kinds that the cluster does not serve, such as "
            + assumed.get(assumed.size() - 1));
  }

  /**
   * Renders as an upgrade. Objects that only an upgrade has are sampled for generated values too.
   */
  private TrialRendering asUpgrade(TrialRendering base) {
    List<RenderedObject> objects;
    try {
      objects = run(true, NONE, false).objects();
    } catch (RenderFailure refusal) {
      // Many charts refuse an upgrade unless they are given the passwords that they generated.
      // Those are kept anyway, so the install's rendering is used. That does not work for a release
      // that Helm stores, because Helm would hit the same refusal.
      if (release.stored()
          || base.objects().stream().noneMatch(RenderedObject::holdsGenerated)
          || !ABOUT_SECRETS.matcher(String.valueOf(refusal.getMessage())).find()) {
        throw refusal;
      }
      return base;
    }
    TrialRendering moved = base.movedTo(objects, this::explain);
    Set<ObjectNode> known = new HashSet<>(base.stable());
    return known.containsAll(moved.stable())
        ? moved
        : moved.plus(renderSamples(objects, true, NONE), this::explain);
  }

  private Map<String, Derivation> explain(
      List<RenderedObject> objects, List<GeneratedField> fields) {
    List<String> inSecrets =
        objects.stream()
            .filter(object -> ObjectId.of(object.content()).isSecret())
            .flatMap(secret -> SecretValues.of(secret.content()).stream())
            .toList();
    Map<String, Derivation> found =
        new HashMap<>(
            PasswordHashes.explain(
                fields,
                () -> Stream.concat(inSecrets.stream(), given(ABOUT_SECRETS.asPredicate()))));
    if (traits.has(Trait.ENCRYPTS)) {
      List<String> keys =
          Stream.of(
                  GeneratedField.valuesOf(fields),
                  inSecrets,
                  given(path -> true).toList(),
                  traits.literals(),
                  lookups.secrets(),
                  List.of(release.name(), release.namespace()))
              .flatMap(Collection::stream)
              .filter(key -> decrypts)
              .distinct()
              .toList();
      found.putAll(Ciphertexts.explain(fields, keys));
    }
    return found;
  }

  /** The values at the matching paths, from all sources of values. */
  private Stream<String> given(Predicate<String> paths) {
    Stream<JsonNode> files =
        release.valuesFiles().values().stream()
            .flatMap(text -> Documents.readAsHelm(text).stream())
            .map(Document::content);
    return Stream.of(
            Stream.<JsonNode>of(release.values()),
            files,
            Stream.of(ChartFiles.values(helm.chart())))
        .flatMap(Function.identity())
        .flatMap(
            values ->
                FieldPointers.leaves(values, JsonNode::isValueNode).stream()
                    .filter(field -> paths.test(field.toString()))
                    .map(field -> values.at(field).asText()));
  }

  private TrialRendering renderSamples(
      List<RenderedObject> objects, boolean upgrade, Predicate<JsonNode> hidden) {
    if (traits.has(Trait.CLOCK)) {
      // A time zone does not shift Unix time, so the next rendering must fall into another second.
      Threads.pause(Duration.ofMillis(1001 - System.currentTimeMillis() % 1000));
    }
    int more =
        !traits.generates() ? 0 : traits.has(Trait.SMALL_RANDOM) ? SAMPLES_FOR_SMALL_RANDOM : 1;
    Supplier<List<RenderedObject>> another =
        () -> run(upgrade, hidden, traits.has(Trait.CLOCK)).objects();
    List<List<RenderedObject>> others =
        Stream.generate(another).limit(more).collect(toCollection(ArrayList::new));
    TrialRendering.Explainer nothing = (all, fields) -> Map.of();
    while (others.size() < SAMPLES_FOR_AFFIX
        && TrialRendering.of(objects, others, nothing).hasAffix()) {
      others.add(another.get());
    }
    TrialRendering sample = TrialRendering.of(objects, others, this::explain);
    if (traits.has(Trait.ENCRYPTS)
        && decrypts
        && !sample.movedTo(others.get(0), this::explain).stable().equals(sample.stable())) {
      decrypts = false;
      return TrialRendering.of(objects, others, this::explain);
    }
    return sample;
  }

  /**
   * Adds the objects that a chart renders only while its lookup does not find them. They still
   * belong to the chart, and must not be pruned.
   */
  private List<RenderedObject> withSkippedObjects(TrialRendering real, TrialRendering base) {
    Set<ObjectId> absent = lookups.found().map(ObjectId::of).collect(toCollection(HashSet::new));
    real.objects().forEach(object -> absent.removeAll(idsOf(object, release.namespace())));
    return Stream.concat(
            real.objects().stream(),
            base.objects().stream()
                .filter(
                    object ->
                        idsOf(object, release.namespace()).stream().anyMatch(absent::contains)))
        .toList();
  }

  // Static, so that the predicate does not keep the renderer in memory.
  private static Predicate<JsonNode> declaredIn(HelmTemplate.Output output, String namespace) {
    Set<ObjectId> declared =
        Stream.concat(output.crds().stream(), output.objects().stream())
            .flatMap(object -> idsOf(object, namespace).stream())
            .collect(toSet());
    return live -> declared.contains(ObjectId.of(live));
  }

  /** Both possible ids, since it is not known whether its kind is namespaced. */
  private static List<ObjectId> idsOf(RenderedObject object, String namespace) {
    ObjectId id = ObjectId.of(object.content());
    return Stream.of("", id.namespace().isEmpty() ? namespace : id.namespace())
        .map(scope -> new ObjectId(id.group(), id.kind(), scope, id.name()))
        .toList();
  }
}
