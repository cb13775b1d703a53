package dev.conclave.scheduler.settings;

import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** The parts of this package, for the service to import. */
@Configuration(proxyBeanMethods = false)
@Import({SettingsStore.class, SettingsTransaction.class, DrainService.class, SettingsService.class})
public class SettingsBeans {}
