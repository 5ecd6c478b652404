package dev.slipway.addons.set;

import static java.util.stream.Collectors.toSet;

import dev.slipway.addons.graph.Graph;
import dev.slipway.addons.hostkey.Trust;
import dev.slipway.addons.objects.WaitStep;
import dev.slipway.addons.plan.Blueprint;
import dev.slipway.addons.plan.Item;
import dev.slipway.addons.release.Note;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.addon.AddonSetSpec.Release;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What an AddonSet remembers between passes. It is stored as JSON. */
public final class Progress {
  /** The cluster that the notes are about. */
  public String clusterUid = "";

  /** In the order of installation. A release stays until a result has told of its removal. */
  public List<Note> notes = new ArrayList<>();

  /** By name. */
  public Map<String, WaitStep.Memo> waits = new LinkedHashMap<>();

  public Trust trust = new Trust();

  /** By the key of the step that has failed. */
  public Map<String, Findings.Finding> findings = new LinkedHashMap<>();

  /** The generation of the last apply result. */
  public long reportedGeneration;

  /** The digest of what that result had to say of releases that were not done. */
  public String reportedTrouble = "";

  /** Whether a {@code sync} is still to be answered with a result. */
  public boolean syncPending;

  /**
   * A cluster with a new uid may be a new one, or the old one declared again. So the names stay,
   * and the cluster says which of them this set installed.
   */
  void moveTo(String uid) {
    if (!clusterUid.equals(uid)) {
      clusterUid = uid;
      notes.replaceAll(Note::unverified);
      waits.clear();
      findings.clear();
      trust.inherited = false;
    }
  }

  /** Gives each wanted release and object an up-to-date note. The other notes keep their places. */
  void follow(Blueprint wanted) {
    for (Item item : wanted.items()) {
      if (item instanceof Item.Chart chart) {
        Release release = chart.recipe().release();
        keep(Note.of(release.namespace(), release.name()), wanted.madeBefore(item)).timeout =
            release.timeout();
      } else if (item instanceof Item.Manifest manifest) {
        keep(Note.of(manifest.object()), wanted.madeBefore(item));
      }
    }
    followArgoCd(wanted);
  }

  private void followArgoCd(Blueprint wanted) {
    if (wanted.argoCd() == null) {
      trust = new Trust();
      return;
    }
    trust.inherited &= trust.release.equals(wanted.argoCd().key());
    trust.release = wanted.argoCd().key();
    if (wanted.items().stream().noneMatch(Item.HostKey.class::isInstance)) {
      trust.leaveServer();
    }
  }

  /** For {@code sync}: no more back-off, the full timeouts again, and new diagnostics. */
  void startAfresh() {
    notes.forEach(Note::startAfresh);
    waits.values().forEach(wait -> wait.since = null);
    findings.clear();
  }

  private Note keep(Note fresh, List<ApplyRef> needs) {
    Note note = find(fresh.ref()).orElse(fresh);
    if (!notes.contains(note)) {
      notes.add(note);
    }
    note.needs = needs;
    note.approved = false;
    if (note.uninstalled) {
      note.waitingSince = null;
    }
    note.leaving = List.of();
    note.uninstalled = false;
    return note;
  }

  Optional<Note> find(ApplyRef ref) {
    return notes.stream().filter(note -> note.ref().equals(ref)).findFirst();
  }

  /**
   * The notes of releases that are no longer wanted, in the reverse of the order of installation.
   */
  List<Note> unwanted(Blueprint wanted) {
    Set<ApplyRef> kept = wanted.items().stream().map(Item::ref).collect(toSet());
    List<Note> rest = notes.stream().filter(note -> !kept.contains(note.ref())).toList();
    List<Note> ordered =
        new ArrayList<>(Graph.<Note, ApplyRef>inOrder(rest, Note::ref, note -> note.needs));
    Collections.reverse(ordered);
    return ordered;
  }
}
