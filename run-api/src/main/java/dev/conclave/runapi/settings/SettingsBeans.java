package dev.conclave.runapi.settings;

import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** The parts of this package, for the service to import. */
@Configuration(proxyBeanMethods = false)
@Import({SettingsStore.class, Changes.class, Drains.class, Settings.class, SettingsRoutes.class})
public class SettingsBeans {}
