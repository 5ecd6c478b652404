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
 * Renders a chart for a cluster, and finds what it makes up by rendering it more than once.
 *
 * <p>The digest comes from draws in which the chart is installed and finds none of its own objects.
 * Those are the same before and after it has been applied, so its own output is never its input.
 */
public final class ChartRenderer {
  private static final Predicate<JsonNode> NONE = JsonNode::isMissingNode;
  private static final Pattern ABOUT_SECRETS = Pattern.compile("(?i)passw|credential|secret");
  private static final int MOST_TRIES = 5;
  private static final int MORE_DRAWS_OF_A_SMALL_RANDOM = 4;

  /** So many begin with the same random digit once in ten billion times. */
  private static final int MORE_DRAWS_OF_AN_AFFIX = 10;

  private final ChartRelease release;
  private final ChartTraits traits;
  private final Lookups lookups;
  private final HelmTemplate helm;
  private final Capabilities served;

  /**
   * The kinds that count as served since the chart brings or uses them. They will be by the time
   * that all of it is applied, so their coming changes nothing.
   */
  private final List<String> assumed = new ArrayList<>();

  /** False once the chart is seen to encrypt something that it makes up and shows nowhere else. */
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
        draw(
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
        withThoseLeftOutAsPresent(real, base),
        digest,
        upgrade,
        real.derivations(),
        lookups.secrets(),
        inputs);
  }

  private HelmTemplate.Output run(boolean upgrade, Predicate<JsonNode> hidden, boolean shifted) {
    for (int tries = 0; tries < MOST_TRIES; tries++) {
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

  /** What only an upgrade renders may be generated too, and shows in draws of its own. */
  private TrialRendering asUpgrade(TrialRendering base) {
    List<RenderedObject> objects;
    try {
      objects = run(true, NONE, false).objects();
    } catch (RenderFailure refusal) {
      // Many a chart refuses an upgrade unless it finds, or is given, the passwords that it made
      // up.
      // Those are kept anyway. Helm itself cannot be led past that for a release that it stores.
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
        : moved.plus(draw(objects, true, NONE), this::explain);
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

  /** The values at some paths, from all that the chart is given. */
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

  private TrialRendering draw(
      List<RenderedObject> objects, boolean upgrade, Predicate<JsonNode> hidden) {
    if (traits.has(Trait.CLOCK)) {
      // No time zone moves a Unix time, so the next draw must fall into another second.
      Threads.pause(Duration.ofMillis(1001 - System.currentTimeMillis() % 1000));
    }
    int more =
        !traits.generates() ? 0 : traits.has(Trait.SMALL_RANDOM) ? MORE_DRAWS_OF_A_SMALL_RANDOM : 1;
    Supplier<List<RenderedObject>> another =
        () -> run(upgrade, hidden, traits.has(Trait.CLOCK)).objects();
    List<List<RenderedObject>> others =
        Stream.generate(another).limit(more).collect(toCollection(ArrayList::new));
    TrialRendering.Explainer nothing = (all, fields) -> Map.of();
    while (others.size() < MORE_DRAWS_OF_AN_AFFIX
        && TrialRendering.of(objects, others, nothing).hasAffix()) {
      others.add(another.get());
    }
    TrialRendering draw = TrialRendering.of(objects, others, this::explain);
    if (traits.has(Trait.ENCRYPTS)
        && decrypts
        && !draw.movedTo(others.get(0), this::explain).stable().equals(draw.stable())) {
      decrypts = false;
      return TrialRendering.of(objects, others, this::explain);
    }
    return draw;
  }

  /**
   * A chart may render a Secret only while its lookup finds none. It is still the chart's, and must
   * not be pruned for that.
   */
  private List<RenderedObject> withThoseLeftOutAsPresent(TrialRendering real, TrialRendering base) {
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

  // Static, so that the test outlives the rendering without holding on to it.
  private static Predicate<JsonNode> declaredIn(HelmTemplate.Output output, String namespace) {
    Set<ObjectId> declared =
        Stream.concat(output.crds().stream(), output.objects().stream())
            .flatMap(object -> idsOf(object, namespace).stream())
            .collect(toSet());
    return live -> declared.contains(ObjectId.of(live));
  }

  /** Its kind may or may not have namespaces. */
  private static List<ObjectId> idsOf(RenderedObject object, String namespace) {
    ObjectId id = ObjectId.of(object.content());
    return Stream.of("", id.namespace().isEmpty() ? namespace : id.namespace())
        .map(scope -> new ObjectId(id.group(), id.kind(), scope, id.name()))
        .toList();
  }
}
