package dev.slipway.model.kinds.addon;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Field;
import dev.slipway.model.Json;
import dev.slipway.model.admission.StructureCheck;
import dev.slipway.model.kinds.addon.AddonSetSpec.Release;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import dev.slipway.model.yaml.Documents;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AddonSetSpecTest {
  @Test
  void refusesANameThatIsUsedTwice() {
    assertThat(faults("name: a", "name: a, namespace: other"))
        .containsExactly("releases[1].name: an earlier release has this name");
  }

  @Test
  void refusesADependencyThatIsNotInTheSet() {
    assertThat(faults("name: a", "name: b, dependsOn: [a, c]"))
        .containsExactly("releases[1].dependsOn[1]: must name a release of this set");
  }

  @Test
  void namesTheReleasesOfACycle() {
    assertThat(
            faults("name: a, dependsOn: [b]", "name: b, dependsOn: [c]", "name: c, dependsOn: [b]"))
        .containsExactly("releases[1].dependsOn: makes a cycle: b -> c -> b");
    assertThat(faults("name: a, dependsOn: [a]"))
        .containsExactly("releases[0].dependsOn: makes a cycle: a -> a");
  }

  @Test
  void acceptsTwoPathsToOneRelease() {
    assertThat(
            faults(
                "name: d, dependsOn: [b, c]",
                "name: b, dependsOn: [a]",
                "name: c, dependsOn: [a]",
                "name: a"))
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "version: --debug | version",
        "version: '1.2' | version",
        "version: '1.2.3 --debug' | version",
        "version: '' | version",
        "valuesYaml: 'a: [' | valuesYaml",
        "valuesYaml: '- a' | valuesYaml",
        "valuesFrom: [{name: a, key: 'b/c'}] | valuesFrom[0].key",
        "set: {'a..b': c} | set.a..b",
        "set: {'a.': c} | set.a.",
        "set: {'a=1,b': c} | set.a=1,b",
        "set: {'a[9999]': c} | set.a[9999]",
        "set: {a: [c]} | set.a",
        "waitFor: [{kind: deployments, name: a}] | waitFor[0].kind",
        "waitFor: [{kind: Pod, name: ../a}] | waitFor[0].name",
        "waitFor: [{kind: Pod, name: a, namespace: A}] | waitFor[0].namespace",
        "waitFor: [{kind: Pod, name: a, apiVersion: a/b/c}] | waitFor[0].apiVersion"
      })
  void namesTheFieldThatBreaksARule(String fields, String field) {
    assertThat(faults("name: a, " + fields))
        .singleElement()
        .asString()
        .startsWith("releases[0]." + field + ": ");
  }

  @Test
  void mergesValuesInTheirOrder() {
    Release release =
        release(
            "valuesYaml: '{b: 2, m: {b: 2, c: 2}}', values: {m: {c: 3, d: 3}, gone: null}, set: {m.d: 4}");
    ObjectNode secret = AddonSetValues.read("{a: 1, b: 1, m: {a: 1, b: 1}}");

    assertThat(Json.text(AddonSetValues.merged(List.of(secret), release)))
        .isEqualTo("{\"a\":1,\"b\":2,\"m\":{\"a\":1,\"b\":2,\"c\":3,\"d\":4},\"gone\":null}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "a: 'TRUE' | {\"a\":true}",
        "a: 'null' | {\"a\":null}",
        "a: null | {\"a\":null}",
        "a: '-12' | {\"a\":-12}",
        "a: '007' | {\"a\":\"007\"}",
        "a: '1.5' | {\"a\":\"1.5\"}",
        "a: '9999999999999999999' | {\"a\":\"9999999999999999999\"}",
        "a: 'b,c=d' | {\"a\":\"b,c=d\"}",
        "a: '{1,b\\,c}' | {\"a\":[1,\"b,c\"]}",
        "'a.b\\.io/c': d | {\"a\":{\"b.io/c\":\"d\"}}",
        "'a[1][0].b': c | {\"a\":[null,[{\"b\":\"c\"}]]}"
      })
  void readsSetAsHelmDoes(String entry, String values) {
    assertThat(Json.text(AddonSetValues.merged(List.of(), release("set: {" + entry + "}"))))
        .isEqualTo(values);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "calico: {version: v3.31.7} | calico.version: must be v3.32.0 or later: an older Calico has no chart",
        "calico: {version: v3.9.0} | calico.version: must be v3.32.0 or later",
        "calico: {version: v3.32.0, podSubnets: [10.0.0.0]} | calico.podSubnets[0]: must be in CIDR",
        "openebs: {version: 4.4.0, basePath: /var/../etc} | openebs.basePath: must be an absolute path",
        "openebs: {version: latest} | openebs.version: must be one exact version",
        "argocd: {version: 9.1.0, gitRepository: {url: 'https://a/b', sshKeySecretRef: {name: a, key: b}}} | argocd.gitRepository.url: must be an SSH URL",
        "argocd: {version: 9.1.0, gitRepository: {url: 'ssh://git:pw@a/b', sshKeySecretRef: {name: a, key: b}}} | argocd.gitRepository.url: must be an SSH URL",
        "argocd: {version: 9.1.0, gitRepository: {url: 'ssh://a:2222/b', knownHosts: a ssh-rsa AAAAAAAAAAAAAAAAAAAAAAAA, sshKeySecretRef: {name: a, key: b}}} | argocd.gitRepository.knownHosts: has no entry for [a]:2222",
        "argocd: {version: 9.1.0}, releases: [{name: argocd, chart: c, repository: 'oci://r'}] | releases[0].name: a preset of this set has",
        "calico: {version: v3.100.0}, releases: [{name: a, chart: c, repository: 'oci://r', dependsOn: [calico, openebs]}] | releases[0].dependsOn[1]: must name"
      })
  void refusesAPresetThatCannotWork(String fields, String fault) {
    Field root = Field.root();
    StructureCheck.bind(
            AddonSetValues.read("{clusterRef: edge, " + fields + "}"), AddonSetSpec.class, root)
        .orElseThrow()
        .check(root);
    assertThat(root.faults())
        .map(found -> found.field() + ": " + found.message())
        .singleElement()
        .asString()
        .startsWith(fault);
  }

  @ParameterizedTest
  @CsvSource({
    "git@Git.Example.com:acme/gitops.git, git.example.com",
    "git.example.com:2222/gitops.git, git.example.com",
    "ssh://git@git.example.com:22/a, git.example.com",
    "ssh://git.example.com:2222/a, [git.example.com]:2222",
    "ssh://git@[fd00::1]:2222/a, [fd00::1]:2222",
    "git@[fd00::1]:a, fd00::1"
  })
  void namesAGitServerAsKnownHostsDoes(String url, String name) {
    assertThat(
            new AddonSetGitRepository(url, "repo", new SecretKeyRef("a", "b"), null)
                .server()
                .knownAs())
        .isEqualTo(name);
  }

  private static Release release(String fields) {
    return bind(Field.root(), "name: a, " + fields).releases().get(0);
  }

  private static List<String> faults(String... releases) {
    Field root = Field.root();
    bind(root, releases).check(root);
    return root.faults().stream().map(fault -> fault.field() + ": " + fault.message()).toList();
  }

  private static AddonSetSpec bind(Field root, String... releases) {
    String yaml =
        Stream.of(releases)
            .map(fields -> "- {repository: 'file:///charts', chart: c, " + fields + "}\n")
            .collect(joining("", "clusterRef: edge\nreleases:\n", ""));
    return StructureCheck.bind(Documents.read(yaml).get(0).content(), AddonSetSpec.class, root)
        .orElseThrow();
  }
}
