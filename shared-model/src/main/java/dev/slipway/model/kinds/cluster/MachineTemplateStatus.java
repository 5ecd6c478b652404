package dev.slipway.model.kinds.cluster;

import java.util.List;

/**
 * Who uses a template.
 *
 * @param pools those that name it, or still have members made of it
 */
public record MachineTemplateStatus(List<String> pools, int machines) {}
