package dev.slipway.addons.set;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.slipway.addons.graph.Graph;
import dev.slipway.addons.release.Note;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.AddonSetSpec.Release;
import java.util.ArrayList;
import java.util.Collections;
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

  /** The generation of the last apply result. */
  public long reportedGeneration;

  /** The digest of what that result had to say of releases that were not done. */
  public String reportedTrouble = "";

  /** Whether a {@code sync} is still to be answered with a result. */
  public boolean syncPending;

  /** A new cluster under an old name has none of the old one's releases. */
  void moveTo(String uid) {
    if (!clusterUid.equals(uid)) {
      clusterUid = uid;
      notes.clear();
    }
  }

  /** Gives each wanted release an up-to-date note. The other notes keep their places. */
  void follow(List<Release> wanted) {
    Map<String, ApplyRef> refs = wanted.stream().collect(toMap(Release::name, Assignment::ref));
    for (Release release : Graph.inOrder(wanted, Release::name, Release::dependsOn)) {
      Note note = find(Assignment.ref(release)).orElse(null);
      if (note == null) {
        note = Note.of(release.namespace(), release.name());
        notes.add(note);
      }
      note.needs =
          release.dependsOn().stream().map(name -> requireNonNull(refs.get(name))).toList();
      note.timeout = release.timeout();
      note.approved = false;
      note.uninstalled = false;
    }
  }

  Optional<Note> find(ApplyRef ref) {
    return notes.stream().filter(note -> note.ref().equals(ref)).findFirst();
  }

  /**
   * The notes of releases that are no longer wanted, in the reverse of the order of installation.
   */
  List<Note> unwanted(List<Release> wanted) {
    Set<ApplyRef> kept = wanted.stream().map(Assignment::ref).collect(toSet());
    List<Note> rest = notes.stream().filter(note -> !kept.contains(note.ref())).toList();
    List<Note> ordered =
        new ArrayList<>(Graph.<Note, ApplyRef>inOrder(rest, Note::ref, note -> note.needs));
    Collections.reverse(ordered);
    return ordered;
  }
}
