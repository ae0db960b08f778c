words:
  stemmer: english
  function: >-
    a an the and or but if of to in on at by for from with as is are was were am be been being it its this that these
    those i me my you your we us our he him his she her they them their not no do does did have has had will would can
    could shall should may might must please there here what which who whom whose how when where why about so then than
    also just s t ll d m re ve up out into any some all each such only very both while hi hello hey thanks
  abbreviations: mr mrs ms dr prof st jr sr vs approx dept fig
dates:
  months: [january jan, february feb, march mar, april apr, may, june jun, july jul, august aug, september sep sept,
    october oct, november nov, december dec]
  until: to until through and
prose_labels: >-
  body content contents text description subject title review reviews note notes comment comments message messages
  snippet summary memo bio abstract excerpt caption instructions todo feedback remarks
