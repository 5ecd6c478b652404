package dev.slipway.reconciler.state;

import static java.util.stream.Collectors.toSet;

import dev.slipway.reconciler.manifest.Hook;
import dev.slipway.reconciler.source.Installation;
import dev.slipway.reconciler.source.Rendering;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What is stored of the rendering that is being synced.
 *
 * @param occasion which of Helm's hooks are due for it
 * @param installedAs see {@link Installation}
 * @param renewal of the rendering, which may be behind the one that was asked for
 * @param recorded whether it heads the history
 * @param inherited whether release 0.1.0 applied it
 * @param deleteHooks the phases of a deletion for which it has hooks that are still to run
 */
public record RenderingNotes(
    String digest,
    Hook.Occasion occasion,
    String installedAs,
    String renewal,
    boolean recorded,
    boolean inherited,
    Set<Hook.Phase> deleteHooks) {

  boolean isOf(Rendering rendering) {
    return digest.equals(rendering.digest()) && renewal.equals(renewalOf(rendering));
  }

  static String renewalOf(Rendering rendering) {
    return rendering.chart() == null ? "" : rendering.chart().renewal();
  }

  static Set<Hook.Phase> deleteHooksOf(Rendering rendering) {
    return Stream.of(Hook.Phase.PRE_DELETE, Hook.Phase.POST_DELETE)
        .filter(
            phase ->
                rendering.manifests().stream()
                    .anyMatch(
                        each -> each.hook() != null && each.hook().occasions().containsKey(phase)))
        .collect(toSet());
  }

  /** Every object of it has been applied. */
  RenderingNotes delivered() {
    boolean install = occasion == Hook.Occasion.INSTALL || installedAs.equals(digest);
    return new RenderingNotes(
        digest,
        occasion,
        install ? digest : Installation.UPGRADED,
        renewal,
        true,
        inherited,
        deleteHooks);
  }

  RenderingNotes withDeleteHooks(Set<Hook.Phase> phases) {
    return new RenderingNotes(digest, occasion, installedAs, renewal, recorded, inherited, phases);
  }
}
