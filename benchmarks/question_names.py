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
elle a eu la même chimio que <barthélémy> ?
on lui donne autant de morphine qu'à <sissoko> ?
c'est pareil que <lefrançois> ou pas ?
comme <ouedraogo>, elle est à jeun ?
est-ce que <bianchi> était dans le service en même temps ?
son ECG ressemble à celui de <pichon> ?
<kervella> et elle ont le même germe ?
tu peux me dire si <amrani> a une allergie
je cherche le CR de <thibaudeau>
hémoglobine de <nowak> ce matin ?
et pour <cherif> ?
<gauthier> prend-elle toujours son previscan ?
erreur de patient, je parlais de <monnier>
elle est plus âgée que <deschamps> ?
a-t-on inversé ses tubes avec <rakotomalala> ?
qui suit <belhadj> en ville ?
même schéma d'insuline que <roux> ?
le traitement actuel de <andrieux> ?
chez <papadopoulos> on avait mis quoi ?
dernière TSH <lecomte> ?
c'est la soeur de <hamdi> ?
peut-on la mettre dans la chambre de <vidal> ?
quelle différence avec <fauconnier> ?
où est <meziane> ?
son pansement, comme celui de <carpentier> ?
pas <legrand>, l'autre
concernant <djebbar>, quelle posologie ?
quand est-ce que <pruvost> sort ?
faut-il prévenir la famille de <lhermitte> ?
reprends le protocole de <tessier> pour elle
idem que <coulibaly> ?
elle a été opérée avant <bertolino> ?
<sanchez> aussi a fait un malaise ?
résume le dossier de <de oliveira>
même risque de chute que <grosjean> ?
scanner de <hoarau> : conclusion ?
tension plus basse que <payet> ?
que dit le cardio pour <aubertin> ?
Même bilan que <Rambaud> ?
Et <Zeroual>, il en est où ?
"""

CLINICAL = """
antécédents de <toxicomanie> ?
antécédents de <dengue> ?
antécédent de <pneumothorax> ?
bilan de <malabsorption> ?
bilan de <vertiges> ?
bilan d'<infertilité> ?
traitement de <substitution> ?
traitement d'<épreuve> ?
traitement de <consolidation> ?
ordonnance de <semelles> ?
ordonnance de <zymad> ?
ordonnance de <mounjaro> ?
ordonnance de <fucithalmic> ?
résultat de <manométrie> ?
résultats de <cytométrie> ?
échographie de <stress> ?
radio de <profil> ?
IRM de <perfusion> ?
poids de <forme> ?
tension de <consultation> ?
consulte pour <bourdonnements> ?
venue pour <renouvellement> ?
suivie pour <vitiligo> ?
hospitalisé pour <volvulus> ?
que faire pour <cicatriser> ?
que prend-il comme <somnifère> ?
qu'a-t-il eu comme <examens> ?
il fait quoi comme <métier> ?
et <aujourd'hui> ?
et <ferritine> ?
et <après> ?
et <spasfon> ?
<xarelto> a-t-il été repris ?
<brintellix> est efficace ?
est-ce que <kayexalate> est prescrit ?
<honnêtement>, c'est grave ?
patient <sevré> ?
patiente <ménopausée> ?
même posologie qu'<initialement> ?
moins bien que <souhaité> ?
"""
TELEGRAPHIC = """
dernière TSH <lecomte> ?
natrémie <bouchard> ?
plaquettes <cisse> ce matin
allergie <vandenberghe> ?
traitement habituel <lefranc>
<guyon> dernière ferritine ?
<mercadier> ordonnance
dernière IRM <toussaint> ?
CRP <el amrani> hier
posologie lasilix <bonneau> ?
courrier cardio <rigaud> ?
bilan rénal <pasquier> svp
saturation <nguyen> cette nuit
antécédents <lacroix> ?
synthèse <thibaudeau>
pansement <grimaldi> refait ?
<diallo> hémoglobine ?
radio thorax <maillard> ?
kiné <ferrand> prévue ?
glycémies <laporte> depuis samedi
"""
TELEGRAPHIC_CLINICAL = """
natrémie <corrigée> ?
plaquettes <citratées> ce matin
allergie <latex> ?
traitement <sublingual>
<nadir> plaquettes ?
dernière IRM <hypophysaire> ?
CRP <ultrasensible> hier
posologie lasilix <retard> ?
courrier <néphro> ?
bilan <prégreffe> svp
saturation <ambiant> cette nuit
antécédents <gynéco> ?
radio thorax <expiration> ?
scanner <abdominopelvien> ?
calcium <ionisé> ?
echo <cœur> ?
résultat <anapath> ?
protocole <insuline> ?
ordonnance <bizone> ?
poids <idéal> ?
ECG <percritique> ?
bilan <lipidique> complet ?
cortisol <salivaire> ?
dose <charge> ?
troponine <hs> ?
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Gateway.open(Path(folder, "data")) as gateway:
        gateway.ingest([], Subject("1", "Odile", "Vasseur"))
        for label, questions, is_wanted in (
            ("Names hidden", NAMED, False),
            ("Words kept", CLINICAL, True),
            ("Names hidden, in keywords", TELEGRAPHIC, False),
            ("Words kept, in keywords", TELEGRAPHIC_CLINICAL, True),
        ):
            lines, wrong = questions.strip().splitlines(), []
            for line in lines:
                [marked] = re.findall("<(.*?)>", line)
                sent = open_guard(context_of(gateway), IN_PROCESS, "1").send(re.sub("[<>]", "", line))
                if (marked.split()[-1] in sent) != is_wanted:
                    wrong.append(line)
            print(f"{label}: {len(lines) - len(wrong)} of {len(lines)}", *wrong, sep="\n  ")


if __name__ == "__main__":
    main()
