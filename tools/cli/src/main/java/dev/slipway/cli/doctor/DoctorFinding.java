package dev.slipway.cli.doctor;

import java.util.List;

/**
 * What one check found.
 *
 * @param detail what was found and, for a problem, what to do about it
 */
public record DoctorFinding(Verdict verdict, String subject, String detail) {

  /** Only a fault fails the command. */
  public enum Verdict {
    OK,
    NOTE,
    FAULT
  }

  public static DoctorFinding ok(String subject, String detail) {
    return new DoctorFinding(Verdict.OK, subject, detail);
  }

  public static DoctorFinding note(String subject, String detail) {
    return new DoctorFinding(Verdict.NOTE, subject, detail);
  }

  public static DoctorFinding fault(String subject, String detail) {
    return new DoctorFinding(Verdict.FAULT, subject, detail);
  }

  public List<String> row() {
    return List.of(verdict.name(), subject, detail);
  }

  public boolean failed() {
    return verdict == Verdict.FAULT;
  }
}
