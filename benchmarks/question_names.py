"""Names in hurried questions that reach a model, and clinical words that are hidden by mistake.

python -m benchmarks.question_names. The questions are model-written, and these people are not in the store.
"""

import re
import tempfile
from pathlib import Path

from paravent import Gateway, Subject
from paravent.gateway import context_of
from paravent.services import IN_PROCESS, open_guard

NAMED = """
même traitement que <castaing> ?
est-ce qu'elle a la même chose que <benali>
compare avec <mbaye> stp
c'est <tran> ou elle qui est allergique ?
et <kowalski> ?
la créat de <fontanel> était à combien ?
<duchemin> a-t-il eu son scanner ?
on a fait pareil pour <rousselot> ?
elle est dans la chambre de <nguyen> ?
comme chez <abitbol>, faut-il arrêter l'aspirine ?
je confonds peut-être avec <lemercier>
est-ce que <haddad> prend aussi du lasilix ?
dose plus forte que <guivarch> ?
le dossier de <le goff> dit quoi ?
<ferreira> : dernier INR ?
contrairement à <schmitt> elle n'est pas diabétique ?
qu'a-t-on prescrit à <diallo> hier ?
son bilan est meilleur que celui de <perrochon> ?
allergies de <bouchard> ?
même chirurgien que <petit> ?
sortie le même jour que <da silva> ?
que prend <yilmaz> ?
elle partage sa chambre avec <marchetti> ?
j'ai vu <traoré> ce matin, même tableau ?
ordonnance de <karim belkacem> ?
par rapport à <vuillemin>, son DFG est bas ?
pourquoi <ollivier> est sous héparine et pas elle ?
c'est la voisine de <garnier> ?
protocole identique à celui d'<etcheverry> ?
idem <lopez> pour les antalgiques ?
a-t-elle été en contact avec <boukhari> ?
faut-il isoler <pellerin> aussi ?
transmissions de nuit pour <chauvet> ?
<moreau> va mieux, et elle ?
poids de <wojcik> ?
même anticoagulant que <Castaing> ?
Comme pour <Benali>, on relaie par HBPM ?
ce n'est pas plutôt <jacquemin> ?
les résultats de <zimmermann> sont dans ce dossier ?
qui de <lacombe> ou elle sort demain ?
"""

CLINICAL = """
même traitement que <prévu> ?
même dose qu'<avant> ?
traitement de <fond> ?
antécédents de <chikungunya> ?
antécédents de <pyélonéphrite> ?
ordonnance de <tafamidis> ?
ordonnance de <vyepti> ?
bilan de <thrombophilie> fait ?
bilan de <chute> ?
bilan d'<extension> ?
résultat de <quantiféron> ?
scanner de <réévaluation> ?
IRM de <diffusion> ?
glycémie de <minuit> ?
hospitalisée pour <dyspnée> ?
opérée pour <hallux> valgus ?
adressée pour <acouphènes> ?
que prend-elle pour <dormir> ?
quoi pour <uriner> ?
traitée comme <convenu> ?
qu'a-t-elle comme <antalgique> ?
qu'a-t-elle comme <séquelles> ?
et comme <loisirs> ?
et <kardegic> ?
et <avant> ?
et <ensuite> ?
et <natrémie> ?
et <zyloric> ?
<eliquis> est-il arrêté ?
<jardiance> a été introduit quand ?
<mavacamten> est-il toléré ?
est-ce que <tahor> est toujours prescrit ?
<hba1c> : dernière valeur ?
<globalement>, comment va-t-elle ?
patiente <appareillée> ?
patiente <autonome> ?
patient <porteur> de BMR ?
patient <gaucher> ?
créat plus haute que <lundi> ?
plus efficace que <gabapentine> ?
comparé à <novembre> ?
par rapport à <baseline> ?
traitement de <deuxième> ligne ?
traitement d'<entretien> ?
traitement d'<attaque> ?
situation de <handicap> ?
état de <dénutrition> ?
score de <Framingham> ?
chez <qui> est-elle suivie ?
scanner fait avec <injection> ?
prise de sang faite à <jeun> ?
dose de <charge> ?
lettre de <liaison> ?
compte rendu de <coloscopie> ?
famille de <coeliaques> ?
c'est bien <supporté> ?
même côté que <précédemment> ?
résultat de <spermogramme> ?
dose de <xeljanz> ?
signes de <gravité> ?
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Gateway.open(Path(folder, "data")) as gateway:
        gateway.ingest([], Subject("1", "Odile", "Vasseur"))
        for label, questions, is_wanted in (("Names hidden", NAMED, False), ("Words kept", CLINICAL, True)):
            lines, wrong = questions.strip().splitlines(), []
            for line in lines:
                [marked] = re.findall("<(.*?)>", line)
                sent = open_guard(context_of(gateway), IN_PROCESS, "1").send(re.sub("[<>]", "", line))
                if (marked.split()[-1] in sent) != is_wanted:
                    wrong.append(line)
            print(f"{label}: {len(lines) - len(wrong)} of {len(lines)}", *wrong, sep="\n  ")


if __name__ == "__main__":
    main()
