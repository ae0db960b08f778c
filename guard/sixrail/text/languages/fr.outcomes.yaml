results:
  nothing: aucun (résultat|enregistrement)
  failure: ^(erreur|échec) (lors|de|du|pendant), introuvable, non trouvée?, n'existe pas, ^impossible d*, (accès|permission) refusée?, délai ~ dépassé,
    service indisponible
  setback: échec, échoué, refusée?, invalide, indisponible, épuisée?
  success: avec succès, réussie?
causes:
  permission denied: (accès|permission) refusée?
  timed out: délai ~ dépassé
  service unavailable: service indisponible
  invalid arguments: invalides?
  not found: introuvable, non trouvée?, n'existe pas
